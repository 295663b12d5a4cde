package supervisor

const sysMemfdCreate = 319 // package syscall lacks it
