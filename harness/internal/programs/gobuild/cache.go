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

// copyCached puts the last build in the binary's place, which spares Go the link if nothing has changed, and gives its checksum.
// Go reads only the start of that copy, so the cache names it by that. A cache that cannot be read or written costs only time.
func copyCached(cache, binary string) (sum string) {
	entries, _ := os.ReadDir(cache)
	for _, entry := range entries {
		if data, _ := os.ReadFile(filepath.Join(cache, entry.Name())); sumOf(data) == entry.Name() {
			if os.WriteFile(binary, data, 0o755) == nil {
				return entry.Name()
			}
			_ = os.Remove(binary)
		}
	}
	return ""
}

// keepCached has a binary take the place of the last build, and gives its checksum.
func keepCached(cache, binary, last string) (sum string, err error) {
	data, err := os.ReadFile(binary)
	if sum = sumOf(data); err == nil && sum != last {
		entries, _ := os.ReadDir(cache)
		for _, entry := range entries {
			_ = os.Remove(filepath.Join(cache, entry.Name()))
		}
		_ = os.WriteFile(filepath.Join(cache, sum), data, 0o600)
	}
	return sum, err
}
