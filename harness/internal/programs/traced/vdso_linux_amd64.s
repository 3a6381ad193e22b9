// These never run in the lab. They are copied into each program's vDSO, so they keep to
// C's registers, call nothing, and find their clockPage from their own address.

#include "go_asm.h"
#include "textflag.h"

// LOOK puts the monotonic clock in AX and the clockPage in R8, or leaves the call to the lab.
#define LOOK \
	LONG $0x00058d4c; WORD $0; BYTE $0 /* LEAQ 0(IP), R8 */ \
	ANDQ $~(const_pageSize-1), R8 \
	ADDQ $const_clockPageAt, R8 \
	DECQ clockPage_patience(R8) \
	JMI  ask \
	ADDQ $const_lookTakes, clockPage_now(R8) \
	MOVQ clockPage_now(R8), AX

// SPLIT leaves seconds in AX and nanoseconds in DX.
#define SPLIT \
	XORL DX, DX \
	MOVL $1000000000, CX \
	DIVQ CX

TEXT ·clockGettime(SB), NOSPLIT|NOFRAME, $0-0
	CMPL DI, $31
	JHI  ask
	MOVL $(const_wallClocks|const_monotonicClocks), CX
	BTL  DI, CX
	JCC  ask
	LOOK
	MOVL $const_wallClocks, CX
	BTL  DI, CX
	JCC  2(PC)
	ADDQ clockPage_toWall(R8), AX
	SPLIT
	MOVQ AX, (SI)
	MOVQ DX, 8(SI)
	XORL AX, AX
	RET

ask:
	MOVL $228, AX
	SYSCALL
	RET

TEXT ·gettimeofday(SB), NOSPLIT|NOFRAME, $0-0
	TESTQ SI, SI
	JNE   ask
	TESTQ DI, DI
	JEQ   ask
	LOOK
	ADDQ  clockPage_toWall(R8), AX
	SPLIT
	MOVQ  AX, (DI)
	MOVL  DX, AX
	XORL  DX, DX
	MOVL  $1000, CX
	DIVL  CX
	MOVQ  AX, 8(DI)
	XORL  AX, AX
	RET

ask:
	MOVL $96, AX
	SYSCALL
	RET

TEXT ·seconds(SB), NOSPLIT|NOFRAME, $0-0
	LOOK
	ADDQ  clockPage_toWall(R8), AX
	SPLIT
	TESTQ DI, DI
	JEQ   2(PC)
	MOVQ  AX, (DI)
	RET

ask:
	MOVL $201, AX
	SYSCALL
	RET

TEXT ·vdsoCode(SB), NOSPLIT, $0-32
	LEAQ ·clockGettime(SB), AX
	MOVQ AX, a+0(FP)
	LEAQ ·gettimeofday(SB), AX
	MOVQ AX, b+8(FP)
	LEAQ ·seconds(SB), AX
	MOVQ AX, c+16(FP)
	LEAQ ·shortcut(SB), AX
	MOVQ AX, d+24(FP)
	RET
