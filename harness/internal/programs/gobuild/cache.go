package gobuild

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/cespare/xxhash/v2"
)

// Cached gives the path of a file in the user's cache, in a folder that is made for the key.
func Cached(kind, name string, key ...string) (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		dir = filepath.Join(os.TempDir(), fmt.Sprint("cache-", os.Getuid()))
	}
	dir = filepath.Join(dir, "treadlab", kind, sumOf(fmt.Appendf(nil, "%q", key)))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("%w. Builds are kept there; XDG_CACHE_HOME names another place", err)
	}
	return filepath.Join(dir, name), nil
}

func sumOf(data []byte) string { return fmt.Sprintf("%016x", xxhash.Sum64(data)) }

// reusing has build write a binary over a copy of the last one, which spares Go the link if nothing
// has changed. Go reads only the start of that copy, so the cache names it by its checksum.
// A cache that cannot be read or written costs only time.
func reusing(cache, binary string, build func() error) error {
	entries, _ := os.ReadDir(cache)
	var reused string
	for _, entry := range entries {
		if data, _ := os.ReadFile(filepath.Join(cache, entry.Name())); sumOf(data) == entry.Name() {
			if err := os.WriteFile(binary, data, 0o755); err != nil {
				return err
			}
			reused = entry.Name()
			break
		}
	}
	if err := build(); err != nil {
		return err
	}
	data, err := os.ReadFile(binary)
	if sum := sumOf(data); err == nil && sum != reused {
		for _, entry := range entries {
			_ = os.Remove(filepath.Join(cache, entry.Name()))
		}
		_ = os.WriteFile(filepath.Join(cache, sum), data, 0o600)
	}
	return err
}
