package formats

import (
	"time"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

func isICC(head []byte, whole blob.Blob) bool {
	return len(head) >= 128 && string(head[36:40]) == "acsp" && be(head, 0, 4) == whole.Size
}

// listICC reads a colour profile, which Little CMS stamps with the time as it makes one.
func listICC(s Source) (Listing, error) {
	const timeAt, idAt = 24, 84
	head := s.Whole.Bytes(0, 128)
	part := func(i int64) int { return int(be(head, timeAt+2*i, 2)) }
	created := time.Date(part(0), time.Month(part(1)), part(2), part(3), part(4), part(5), 0, time.UTC)
	body := s.Whole.Blanked([]blob.Extent{blob.At(timeAt, 12), blob.At(idAt, 16)})
	return listOf([]*Member{{Stored: body}}, field.Time(field.HeaderTime, created), field.Hex(field.Checksum, head[idAt:idAt+16]).AsDerived()), nil
}
