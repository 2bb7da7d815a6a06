package diffing

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
)

// node is a random file: an archive if it has a packer, else a leaf.
type node struct {
	pack     func(...item) []byte
	compress func([]byte) []byte
	members  []*node
	name     string
	data     []byte
	mtime    int64
}

func randomNode(random *rand.Rand, depth int) *node {
	n := &node{name: fmt.Sprintf("m%x", random.Uint32())}
	n.compress = []func([]byte) []byte{makeGzip, makeZstd, slices.Clone[[]byte], slices.Clone[[]byte]}[random.IntN(4)]
	if depth == 0 {
		n.data = noise(random.Uint64(), 1+random.IntN(1<<random.IntN(17)))
		if random.IntN(2) == 0 {
			n.data = []byte(strings.ReplaceAll(base64.StdEncoding.EncodeToString(n.data), "A", "\n"))
		}
		return n
	}
	n.pack = []func(...item) []byte{makeTar, makeZip, makeAr, makeCpio}[random.IntN(4)]
	for range 2 + random.IntN(3) {
		n.members = append(n.members, randomNode(random, random.IntN(depth)))
	}
	return n
}

func (n *node) bytes() []byte {
	if n.pack == nil {
		return n.compress(n.data)
	}
	var items []item
	for _, m := range n.members {
		items = append(items, item{m.name, m.bytes(), m.mtime})
	}
	return n.compress(n.pack(items...))
}

// plant makes one change somewhere, and returns its path and its field.
func (n *node) plant(random *rand.Rand) (path []string, field Field) {
	i := random.IntN(len(n.members))
	m := n.members[i]
	path = []string{m.name}
	switch choice := random.IntN(8); {
	case m.pack != nil && choice < 6:
		inner, field := m.plant(random)
		return append(path, inner...), field
	case m.pack == nil && choice < 2:
		m.data = slices.Insert(m.data, random.IntN(len(m.data)), 'x')
		return path, ""
	case m.pack == nil && choice < 4:
		m.data[random.IntN(len(m.data))] ^= 1
		return path, ""
	case choice == 4:
		n.members = slices.Delete(n.members, i, i+1)
		return path, ""
	case choice == 5:
		m.name = "renamed"
		return path, FieldName
	case choice == 6:
		m.mtime += 1000
		return path, FieldMtime
	}
	slices.Reverse(n.members)
	return nil, FieldMemberOrder
}

func TestPlantedChangeIsFoundAtItsPath(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 4))
		root := randomNode(random, 1+random.IntN(4))
		a := root.bytes()
		diff(t, a, slices.Clone(a), Options{})
		path, field := root.plant(random)
		file := diff(t, a, root.bytes(), Options{})
		for _, d := range file.Differences {
			if !d.Follows && (!slices.Equal(d.Inside, path) || !strings.HasPrefix(string(d.Field), string(field)) || d.Note != "") {
				t.Fatalf("seed %d: planted %q at %v, got %.300q (%s)", seed, field, path, causes(file), d.Note)
			}
		}
	}
}

func TestDamageAlwaysDiffers(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 5))
		a := randomNode(random, 1+random.IntN(2)).bytes()
		b := slices.Clone(a)
		at := random.IntN(min(len(a), 1<<(4+random.IntN(16))))
		b[at] ^= 1 << random.IntN(8)
		for _, damaged := range [][]byte{b, a[:at], append(slices.Clone(a), 0), append(slices.Clone(a), "more"...)} {
			diff(t, a, damaged, Options{})
		}
	}
}

func wantNote(t *testing.T, file File, note string) {
	t.Helper()
	if !slices.ContainsFunc(file.Differences, func(d Difference) bool { return strings.Contains(d.Note, note) }) {
		t.Errorf("no note says %q; the first says %q", note, file.Differences[0].Note)
	}
}

func TestFallingBackToBytesSaysWhy(t *testing.T) {
	archive := makeTar(item{name: "x", data: noise(1, 3000)})
	packed, zipped := makeGzip(archive), makeZip(text("x", "content"))
	wantNote(t, diff(t, packed, packed[:len(packed)/2], Options{}), "damaged or unsupported gzip on the second side: unexpected EOF")
	wantNote(t, diff(t, archive[:1000], archive, Options{}), "tar on the first side: unexpected EOF")
	wantNote(t, diff(t, zipped, zipped[:len(zipped)-5], Options{}), "damaged or unsupported zip on the second side")
	wantNote(t, diff(t, packed, makeGzip(append(archive, make([]byte, 1024)...)), Options{}), "the tar's members and fields are equal")
}

func TestDamageIsToldFirst(t *testing.T) {
	archive := func(value string) []byte {
		return makeGzip(makeTar(text("x", strings.Repeat(value+"\n", 50)), item{name: "y", data: noise(1, 3*blob.ChunkSize)}))
	}
	b := archive("2")
	file := diff(t, archive("1"), b[:len(b)-100], Options{MaxDifferences: 2})
	if !strings.Contains(file.Differences[0].Note, "damaged") {
		t.Errorf("got %q", causes(file))
	}
}

func TestTrailingDataIsNotHiddenByAnotherChange(t *testing.T) {
	tarGzip := func(items ...item) []byte { return makeGzip(makeTar(items...)) }
	for _, pack := range []func(...item) []byte{makeTar, makeZip, makeCpio, tarGzip} {
		a, b := append(pack(text("x", "1")), "by ann"...), append(pack(text("x", "2")), "by bob"...)
		wantCauses(t, diff(t, a, b, Options{}), "x: text: 1 | 2", "(other bytes): text: by ann | by bob")
	}
}

func numbered(n int, nth func(i int) item) []item {
	var items []item
	for i := range n {
		items = append(items, nth(i))
	}
	return items
}

func TestLimits(t *testing.T) {
	nested := func(content string) []byte {
		data := []byte(content)
		for range DefaultMaxDepth + 1 {
			data = makeZip(item{name: "x", data: data})
		}
		return data
	}
	wantNote(t, diff(t, nested("1"), nested("2"), Options{}), "past the limit of 16 nested containers")
	many := numbered(50, func(i int) item { return text(fmt.Sprint(i), "") })
	wantNote(t, diff(t, makeTar(many...), makeTar(many[:49]...), Options{MaxMembers: 10}), "past the limit of 10 members")
	bomb := func(last byte) []byte { return makeZip(item{name: "x", data: append(make([]byte, 4<<20), last)}) }
	wantNote(t, diff(t, bomb(1), bomb(2), Options{MaxExpanded: 1 << 20}), "past the limit of 1048576 expanded bytes")
}

func TestTimesAreFolded(t *testing.T) {
	a := numbered(5000, func(i int) item { return item{name: fmt.Sprint(i), mtime: int64(i)} })
	b := numbered(5000, func(i int) item { return item{name: fmt.Sprint(i), mtime: 10_000_000} })
	file := diff(t, makeTar(a...), makeTar(b...), Options{})
	wantCauses(t, file, "0: tar mtime x5000: "+times)
	if got := file.Differences[0].Second.Time.Unix(); got != epoch+10_000_000 {
		t.Errorf("the second time is %d", got)
	}
}

func TestCapKeepsEveryMemberAndCountsTheRest(t *testing.T) {
	archive := func(value string) []byte {
		return makeTar(text("noisy", strings.Repeat(value+"\n", 500)), text("quiet", value))
	}
	file := diff(t, archive("1"), archive("2"), Options{MaxDifferences: 3})
	wantCauses(t, file, "noisy: text: 1 | 2", "noisy: text: 1 | 2", "quiet: text: 1 | 2")
	if file.Omitted != 498 {
		t.Errorf("%d omitted, want 498", file.Omitted)
	}
}

func TestMembersArePairedByContent(t *testing.T) {
	const prose = "some words that both versions of this file have in common\n"
	a := makeTar(text("v1/kept", "k"), text("tmp.Ab3x", prose+"1"), text("gone", "only here"), text("twice", "1"), text("twice", "2"))
	b := makeTar(text("v2/kept", "k"), text("new", "something else"), text("tmp.Zq9w", prose+"2"), text("twice", "1"), text("twice", "3"))
	wantCauses(t, diff(t, makeGzip(a), makeGzip(b), Options{}),
		"twice: text: 2 | 3", "v1/kept: tar name: v1/kept | v2/kept", "tmp.Ab3x: text: 1 | 2", "tmp.Ab3x: tar name: tmp.Ab3x | tmp.Zq9w",
		"gone: only-first: gone | ", "new: only-second:  | new")
}

func TestLargeMemberGoesThroughAFile(t *testing.T) {
	large := append(make([]byte, blob.SpoolMemory+blob.ChunkSize), noise(1, blob.ChunkSize)...)
	archive := func(host string) []byte {
		return makeZstd(makeTar(item{name: "image", data: slices.Concat(large, []byte("\x00on "+host+"\x00"), large)}))
	}
	file := diff(t, archive("alder"), archive("basalt"), Options{TempDir: t.TempDir()})
	wantCauses(t, file, "image: binary: on alder | on basalt")
	if got := file.Differences[0].First.Offset; got != int64(len(large)+4) {
		t.Errorf("the offset is %d", got)
	}
}

func TestListedDigestsFollowTheirMember(t *testing.T) {
	wheel := func(content, unlisted string) []byte {
		sum := func(s string) string {
			digest := sha256.Sum256([]byte(s))
			return base64.RawURLEncoding.EncodeToString(digest[:])
		}
		return makeZip(
			text("RECORD", fmt.Sprintf("pkg/x.py,sha256=%s,%d\nelsewhere,sha256=%s,1\n", sum(content), len(content), sum(unlisted))),
			text("META-INF/MANIFEST.MF", "Name: pkg/x\r\n .py\r\nSHA-256-Digest: "+sum(content)+"=\r\n"),
			text("pkg/x.py", content))
	}
	wantCauses(t, diff(t, wheel("alder", "1"), wheel("basalt", "2"), Options{}), "pkg/x.py: text: alder | basalt", "RECORD: text: elsewhere,* | elsewhere,*")
}

func TestDigestOutsideAnImageIsItsOwnDifference(t *testing.T) {
	site := func(digit string) []byte {
		return makeZip(text("manifest.json", `{"id":"`+strings.Repeat(digit, 32)+`"}`), text("stamp", digit))
	}
	wantCauses(t, diff(t, site("1"), site("2"), Options{}), "stamp: text: 1 | 2", "manifest.json: text: *")
}

func TestIDsInAnImageAreTheirOwnDifferences(t *testing.T) {
	image := func(digit string) []byte {
		id := strings.Repeat(digit, 64)
		config := fmt.Sprintf(`{"container":%q,"os":"linux","revision":%q,"arch":"amd64","diff_ids":["sha256:%s"]}`, id, id[:40], id)
		return makeTar(item{name: id + "/layer.tar", data: makeTar(text("stamp", digit))}, text(id+".json", config))
	}
	wantCauses(t, diff(t, image("1"), image("2"), Options{}), "* > stamp: text: 1 | 2", "*.json: text: *", "*.json: text: *")
}

func TestGzipExtraFieldIsItsOwnDifference(t *testing.T) {
	packed := func(s string) []byte {
		return gzipWith([]byte(s), gzip.BestSpeed, gzip.Header{Extra: []byte("ID\x01\x00" + s)})
	}
	wantCauses(t, diff(t, packed("1"), packed("2"), Options{}), ": text: 1 | 2", ": gzip extra field: *31 | *32")
}

func TestNamesAreNoCommandsInALog(t *testing.T) {
	var out strings.Builder
	file := diff(t, makeTar(text("::error::x", "##[error]1")), makeTar(text("::error::x", "##[error]2")), Options{})
	must((&Result{Files: []File{file}}).WriteText(&out))
	if got := out.String(); strings.Contains(got, " ::error") || strings.Contains(got, "##[") {
		t.Errorf("a runner would obey\n%s", got)
	}
}

func TestImageLayersArePaired(t *testing.T) {
	image := func(host, created string, layerName func(sum string) string) []byte {
		var items []item
		var listed []string
		for _, folder := range []string{"etc", "opt"} {
			layer := makeGzip(makeTar(text(folder+"/"+folder+"_info", host), text(folder+"/other", strings.Repeat(folder+"1 "+folder+"2 ", 9))))
			sum := fmt.Sprintf("%x", sha256.Sum256(layer))
			items, listed = append(items, item{name: layerName(sum), data: layer}), append(listed, fmt.Sprintf(`{"digest":"sha256:%s","size":%d}`, sum, len(layer)))
		}
		config := fmt.Sprintf(`{"created":%q,"layers":[%s]}`, created, strings.Join(listed, ","))
		sum := fmt.Sprintf("%x", sha256.Sum256([]byte(config)))
		items = append(items, text("blobs/sha256/"+sum, config), text("manifest.json", `[{"Config":"`+sum+`"}]`))
		slices.SortFunc(items, func(x, y item) int { return strings.Compare(x.name, y.name) })
		return makeTar(items...)
	}
	for _, layerName := range []func(string) string{
		func(sum string) string { return "blobs/sha256/" + sum },
		func(sum string) string { return sum + "/layer.tar" },
	} {
		got := causes(diff(t, image("alder", "2023", layerName), image("basalt", "2024", layerName), Options{}))
		for _, want := range []string{"* > etc/etc_info: text: alder | basalt", "* > opt/opt_info: text: alder | basalt", `*: text: {"created":"2023"* | {"created":"2024"*`} {
			if len(got) != 3 || !slices.ContainsFunc(got, func(line string) bool { return matches(line, want) }) {
				t.Errorf("want %s among three, got\n%s", want, strings.Join(got, "\n"))
			}
		}
	}
}
