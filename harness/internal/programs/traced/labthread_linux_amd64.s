#include "textflag.h"

// These are in the context that a signal handler gets in DX.
#define SAVED_AX 144(DX)
#define SAVED_IP 168(DX)

// onSignal keeps to C's registers.
TEXT ·onSignal(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ SAVED_IP, AX
	CMPL DI, $11 // SIGSEGV
	JEQ  fault
	LEAQ waitHere<>(SB), CX
	CMPQ AX, CX
	JNE  other
	ADDQ $2, SAVED_IP  // Linux would make the call again
	MOVQ $-4, SAVED_AX // EINTR

other:
	MOVQ ·goHandler(SB), AX
	JMP  AX

fault:
	CMPL 8(SI), $0x80   // si_code is SI_KERNEL, so the instruction itself can be read
	JNE  other
	CMPB (AX), $0x0f
	JNE  other
	CMPB 1(AX), $0x31   // RDTSC
	JEQ  restore
	CMPW 1(AX), $0xf901 // RDTSCP
	JNE  other

restore:
	MOVL $157, AX // prctl(PR_SET_TSC, PR_TSC_ENABLE)
	MOVL $26, DI
	MOVL $1, SI
	SYSCALL
	MOVQ ·lacksCounter(SB), AX
	MOVL $0, (AX)
	RET

TEXT ·ownHandler(SB), NOSPLIT, $0-8
	LEAQ ·onSignal(SB), AX
	MOVQ AX, ret+0(FP)
	RET

TEXT waitHere<>(SB), NOSPLIT|NOFRAME, $0-0
	SYSCALL
	RET

TEXT ·briefWait(SB), NOSPLIT, $0-32
	MOVL $61, AX
	MOVQ tid+0(FP), DI
	MOVQ s+8(FP), SI
	MOVQ flags+16(FP), DX
	XORL R10, R10
	CALL waitHere<>(SB)
	MOVQ AX, ret+24(FP)
	RET
