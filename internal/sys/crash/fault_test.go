package crash

import "testing"

func TestTheKernelsRecordOfAFaultIsPutInWords(t *testing.T) {
	const ip, sp = "ip 0000562b66e9c175 ", "sp 00007ffec26a05b0 "
	for record, want := range map[string]Fault{
		"a[7]: segfault at 8 " + ip + sp + "error 4 in a[1175,562b66e9c000+1000] likely on CPU 1 (core 1, socket 0)": {
			What: "a read through a null pointer", file: "a", distance: 0x175},
		"my tool[7]: segfault at 562b66e9d004 " + ip + sp + "error 7 in my tool[562b66e9c000+1000]": {
			What: "a write through a bad pointer", file: "my tool", distance: 0x175},
		"a[7]: segfault at 7ffec26a05a8 " + ip + sp + "error 6 in libc.so.6[562b66e9c000+1000]": {
			What: "a stack overflow", file: "libc.so.6", distance: 0x175},
		"a[7]: segfault at 0 ip 0000000000000000 " + sp + "error 14 likely on CPU 0": {
			What: "a jump through a null pointer"},
		"traps: a[7] trap divide error ip:401136 sp:7ffd0 error:0 in a[1136,401000+1000]": {
			What: "a division by zero (or one that overflows)", file: "a", distance: 0x136},
		"traps: a[7] general protection fault ip:401136 sp:7ffd0 error:0 in a[401000+1000]": {
			What: "the processor's general protection fault", file: "a", distance: 0x136},
		"a[77]: segfault at 8 " + ip + sp + "error 4 in a[562b66e9c000+1000]": {},
		"a[7]: something else": {},
	} {
		if got, ok := parseFault(record, 7); got != want || ok != (want != Fault{}) {
			t.Errorf("%s\ngot %+v, %v; want %+v", record, got, ok, want)
		}
	}
}
