package runner

import (
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// defaultJobs is one for each whole CPU that this process may use. Go's own
// figure will not do in a container: it rounds the limit up, and to at least two.
func defaultJobs() int {
	if os.Getenv("GOMAXPROCS") != "" {
		return runtime.GOMAXPROCS(0)
	}
	return limitToCgroup(os.DirFS("/"), runtime.GOMAXPROCS(0))
}

// limitToCgroup lowers cpus to the quota of this process's control group, and
// of each group above it. Where there are no control groups it changes nothing.
func limitToCgroup(root fs.FS, cpus int) int {
	read := func(dir, name string) string {
		data, _ := fs.ReadFile(root, path.Join(dir, name)) // a missing file sets no limit
		return string(data)
	}
	for _, line := range strings.Fields(read("proc/self", "cgroup")) {
		parts := strings.SplitN(line, ":", 3) // id, controllers, group
		if len(parts) < 3 || parts[1] != "" && !slices.Contains(strings.Split(parts[1], ","), "cpu") {
			continue
		}
		for group := path.Join("/", parts[2]); ; group = path.Dir(group) {
			v2, v1 := path.Join("sys/fs/cgroup", group), path.Join("sys/fs/cgroup/cpu", group)
			limit := strings.Fields(read(v2, "cpu.max") + read(v1, "cpu.cfs_quota_us") + read(v1, "cpu.cfs_period_us"))
			if len(limit) == 2 {
				quota, _ := strconv.Atoi(limit[0]) // "max" and -1 mean no limit
				period, _ := strconv.Atoi(limit[1])
				if quota > 0 && period > 0 {
					cpus = min(cpus, max(quota/period, 1))
				}
			}
			if group == "/" {
				break
			}
		}
	}
	return cpus
}
