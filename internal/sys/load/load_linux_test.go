package load

import (
	"os"
	"testing"
	"time"

	"github.com/starcheck/starcheck/internal/testkit"
)

func TestTheTightestLimitsOfAContainerAreFound(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"v2": {
			"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/cpu.max": "max 100000\n", "sys/fs/cgroup/a/b/memory.max": "max\n",
			"sys/fs/cgroup/a/cpu.max": "150000 100000\n", "sys/fs/cgroup/a/cpu.stat": "usage_usec 2000\n",
			"sys/fs/cgroup/cpu.max": "400000 100000\n", "sys/fs/cgroup/memory.max": "900\n",
			"sys/fs/cgroup/memory.current": "500\n", "sys/fs/cgroup/memory.stat": "active_file 7\ninactive_file 200\n",
		},
		"v1, whose group is hidden": {
			"proc/self/cgroup":                           "4:memory:/docker/x\n3:cpu,cpuacct:/docker/x\n",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "150000\n", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
			"sys/fs/cgroup/cpuacct/cpuacct.usage": "2000000\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "900\n",
			"sys/fs/cgroup/memory/memory.usage_in_bytes": "300\n",
		},
	} {
		c := readLimits(os.DirFS(testkit.WriteTree(t, files)))
		if c.cpus != 1.5 || c.memory != 900 || c.cpuUsage() != 2*time.Millisecond || c.memoryUse() != 300 {
			t.Errorf("%s: got %+v", name, c)
		}
	}
}
