package sandbox

import (
	"os"

	"golang.org/x/sys/unix"
)

// widen lets a pipe hold several batches of rows, so that its two ends seldom wait for each other.
// Past the system's allowance for pipes it stays as it is, which only costs time.
func widen(pipe *os.File) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) })
	}
}
