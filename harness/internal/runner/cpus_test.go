package runner

import (
	"testing"
	"testing/fstest"
)

func TestTheCPULimitIsReadFromEitherKindOfControlGroup(t *testing.T) {
	for name, c := range map[string]struct {
		groups string
		files  map[string]string
		want   int
	}{
		"no groups":     {want: 8},
		"no limit":      {"0::/\n", map[string]string{"cpu.max": "max 100000\n"}, 8},
		"one CPU":       {"0::/\n", map[string]string{"cpu.max": "100000 100000\n"}, 1},
		"half a CPU":    {"0::/\n", map[string]string{"cpu.max": "50000 100000\n"}, 1},
		"too many":      {"0::/\n", map[string]string{"cpu.max": "1600000 100000\n"}, 8},
		"on the parent": {"0::/pod/c\n", map[string]string{"pod/c/cpu.max": "max 100000\n", "pod/cpu.max": "250000 100000\n"}, 2},
		"version 1":     {"3:memory:/x\n2:cpu,cpuacct:/docker/c\n", map[string]string{"cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1},
		"1, no limit":   {"2:cpu:/\n", map[string]string{"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 8},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(c.groups)}}
		for path, text := range c.files {
			root["sys/fs/cgroup/"+path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := limitToCgroup(root, 8); got != c.want {
			t.Errorf("%s: %d jobs, want %d", name, got, c.want)
		}
	}
}
