package formats

import "fmt"

// exifTime matches the one way in which Exif writes a time. The tag that names it lies elsewhere.
var exifTime = pattern(`\d{4}:\d\d:\d\d \d\d:\d\d:\d\d`)

// listJPEG gives the segments before the picture, and then all the rest as one.
func listJPEG(s Source) (Listing, error) {
	const startOfScan, firstApp, lastApp, comment = 0xffda, 0xffe0, 0xffef, 0xfffe
	c := load(s.Whole.From(2), big)
	var members []*Member
	for c.more() && be(c.data, 0, 2) != startOfScan {
		marker := c.number(2)
		name, data := fmt.Sprintf("segment %x", marker), c.take(c.number(2)-2)
		var times fieldSet
		switch {
		case marker == comment:
			name = "comment"
		case marker >= firstApp && marker <= lastApp:
			name = fmt.Sprint("APP", marker-firstApp)
			data = exifTime().ReplaceAllFunc(times.extract(data, xmpTime()), func(text []byte) []byte {
				times.addText("Exif time", string(text))
				return nil
			})
		}
		members = append(members, part(name, data, times.list...))
	}
	return listOf(append(members, part("picture", c.data))), c.err
}
