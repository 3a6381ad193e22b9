#include "textflag.h"

// onFault is a signal handler, so it keeps to C's registers. DX has the context.
TEXT ·onFault(SB), NOSPLIT|NOFRAME, $0-0
	CMPL 8(SI), $0x80  // si_code is SI_KERNEL, so the instruction itself could be read
	JNE  other
	MOVQ 168(DX), AX   // RIP
	CMPB (AX), $0x0f
	JNE  other
	CMPB 1(AX), $0x31  // RDTSC
	JEQ  restore
	CMPW 1(AX), $0xf901 // RDTSCP
	JEQ  restore

other:
	MOVQ ·goHandler(SB), AX
	JMP  AX

restore:
	MOVL $157, AX // prctl(PR_SET_TSC, PR_TSC_ENABLE)
	MOVL $26, DI
	MOVL $1, SI
	SYSCALL
	MOVL $0, ·lacksCounter(SB)
	RET

TEXT ·faultHandler(SB), NOSPLIT, $0-8
	LEAQ ·onFault(SB), AX
	MOVQ AX, ret+0(FP)
	RET
