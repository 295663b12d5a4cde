package load

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A container is what control groups allow this process.
type container struct {
	cpus      float64 // 0 for no quota
	cpuUsage  func() time.Duration
	memory    int64 // 0 for no limit
	memoryUse func() int64
}

var limits = sync.OnceValue(func() container { return readLimits(os.DirFS("/")) })

// readLimits finds the tightest limits on this process's groups and those above them, in cgroup v2 or v1.
func readLimits(root fs.FS) (c container) {
	number := func(file, key string) int64 {
		text, _ := fs.ReadFile(root, file) // a controller that is not there sets no limit
		return field(string(text), key)
	}
	membership, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(membership)) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) < 3 || !path.IsAbs(parts[2]) {
			continue
		}
		controllers := strings.Split(parts[1], ",")
		isV2, hasCPU, hasMemory := parts[1] == "", slices.Contains(controllers, "cpu"), slices.Contains(controllers, "memory")
		// A container may show its own group as the top one.
		for group := path.Clean(parts[2]); isV2 || hasCPU || hasMemory; group = path.Dir(group) {
			dir := path.Join("sys/fs/cgroup", parts[1], group) + "/"
			var quota, period, memory int64
			usage := func() time.Duration {
				return time.Duration(number(path.Join("sys/fs/cgroup/cpuacct", group, "cpuacct.usage"), ""))
			}
			use := func() int64 {
				return number(dir+"memory.usage_in_bytes", "") - number(dir+"memory.stat", "total_inactive_file ")
			}
			switch {
			case isV2:
				text, _ := fs.ReadFile(root, dir+"cpu.max")
				_, _ = fmt.Sscan(string(text), &quota, &period) // "max" leaves both 0
				memory = number(dir+"memory.max", "")
				usage = func() time.Duration { return time.Duration(number(dir+"cpu.stat", "usage_usec ")) * time.Microsecond }
				use = func() int64 { return number(dir+"memory.current", "") - number(dir+"memory.stat", "inactive_file ") }
			case hasCPU:
				quota, period = number(dir+"cpu.cfs_quota_us", ""), number(dir+"cpu.cfs_period_us", "")
			default:
				memory = number(dir+"memory.limit_in_bytes", "")
			}
			if cpus := float64(quota) / float64(period); quota > 0 && period > 0 && (c.cpus == 0 || cpus < c.cpus) {
				c.cpus, c.cpuUsage = cpus, usage
			}
			if memory > 0 && (c.memory == 0 || memory < c.memory) {
				c.memory, c.memoryUse = memory, use
			}
			if group == "/" {
				break
			}
		}
	}
	return c
}

// field returns the number after key at the start of a line of text, or 0.
func field(text, key string) (n int64) {
	if _, rest, found := strings.Cut("\n"+text, "\n"+key); found {
		_, _ = fmt.Sscan(rest, &n)
	}
	return n
}

// userTick is the unit of /proc/stat on every architecture that Go supports.
const userTick = 10 * time.Millisecond

// Now takes a sample.
func Now() Sample {
	var allowed unix.CPUSet
	stat, err := os.ReadFile("/proc/stat")
	s := Sample{at: time.Now(), ok: err == nil && unix.SchedGetaffinity(0, &allowed) == nil}
	for line := range strings.Lines(string(stat)) {
		if !strings.HasPrefix(line, "cpu") {
			break
		}
		// The fields are the name, then user, nice, system and idle time.
		if fields := strings.Fields(line); len(fields) > 4 {
			if cpu, err := strconv.Atoi(fields[0][len("cpu"):]); err == nil && allowed.IsSet(cpu) {
				s.idle += time.Duration(field(fields[4], "")) * userTick
			}
		}
	}
	if c := limits(); c.cpus > 0 {
		s.used = c.cpuUsage()
		s.ok = s.ok && s.used > 0
	}
	return s
}

// HasSpareMemory reports whether at least half of the memory is available, or 4 GiB, in the
// machine and in the container.
func HasSpareMemory() bool {
	spare := func(available, total int64) bool { return available > 0 && available >= min(total/2, 4<<30) }
	info, _ := os.ReadFile("/proc/meminfo") // without it, none is available
	c := limits()
	return spare(field(string(info), "MemAvailable:")<<10, field(string(info), "MemTotal:")<<10) &&
		(c.memory == 0 || spare(c.memory-c.memoryUse(), c.memory))
}
