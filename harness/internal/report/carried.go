package report

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// A page that is opened from disk cannot read the files beside it. So that a drag can save
// a part of a frame, it carries copies of some. These limits keep it quick to open.
const maxCarriedBytes, maxCarriedFrames = 4 << 20, 200

// carried lists the frames that a page may carry. Those of failed tests come first.
type carried struct {
	dir            string
	failed, others []string
}

func (c *carried) note(t *result.Test) {
	list := &c.others
	if t.Status == result.Failed {
		list = &c.failed
	}
	for _, a := range t.Artifacts {
		if len(*list) < maxCarriedFrames && strings.HasSuffix(a.Path, ".png") && slices.Contains([]string{"frame", "actual", "expected"}, a.Kind) && isArtifactPath(a.Path) {
			*list = append(*list, a.Path)
		}
	}
}

// JSON has a data URL for each path. The page asks its reader for a file that is not there.
func (c *carried) JSON() (string, error) {
	urls, room := map[string]string{}, int64(maxCarriedBytes)
	if root, err := os.OpenRoot(c.dir); err == nil {
		defer func() { _ = root.Close() }() // it was only read
		for _, path := range slices.Concat(c.failed, c.others) {
			if info, err := root.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > room {
				continue
			}
			if data, err := root.ReadFile(path); err == nil {
				urls[path], room = "data:image/png;base64,"+base64.StdEncoding.EncodeToString(data), room-int64(len(data))
			}
		}
	}
	data, err := json.Marshal(urls)
	return string(data), err
}
