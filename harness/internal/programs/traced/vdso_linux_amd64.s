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

#define FIELD(name) (clockPage_idleness+name)(R11)
#define IDLE(look) FIELD(idleness_idle+look*const_maxIdle/8)

// NEED_IDLE leaves the call to the lab unless a look at the descriptor in a register would find nothing.
#define NEED_IDLE(look, fd) \
	CMPL fd, $const_maxIdle \
	JCC  ask \
	BTL  fd, IDLE(look) \
	JCC  ask

// shortcut comes before the SYSCALL at CX. Like that, it may change only AX, CX and R11.
TEXT ·shortcut(SB), NOSPLIT|NOFRAME, $0-0
	LONG $0x001d8d4c; WORD $0; BYTE $0 // LEAQ 0(IP), R11
	ANDQ $~(const_pageSize-1), R11
	ADDQ $const_clockPageAt, R11
	MOVQ BX, FIELD(idleness_saved)
	MOVQ R12, FIELD(idleness_saved+8)
	MOVQ clockPage_now(R11), BX
	CMPQ BX, FIELD(idleness_until)
	JGT  ask
	CMPQ clockPage_patience(R11), $const_fruitlessCall
	JLE  ask
	MOVL DX, BX
	CMPL AX, $47 // recvmsg
	JEQ  receive
	MOVL R10, BX
	CMPL AX, $45 // recvfrom
	JEQ  receive
	CMPL AX, $7
	JEQ  poll
	CMPL AX, $23
	JEQ  select
	CMPL AX, $270 // pselect6
	JEQ  select
	CMPL AX, $232
	JEQ  epoll
	CMPL AX, $281 // epoll_pwait
	JEQ  epoll

ask:
	MOVQ FIELD(idleness_saved), BX
	MOVQ FIELD(idleness_saved+8), R12
	JMP  CX

receive:
	TESTL $0x2001, BX // MSG_ERRQUEUE and MSG_OOB
	JNE   ask
	NEED_IDLE(const_byReceiving, DI)
	MOVQ  $-11, AX    // EAGAIN
	JMP   answer

epoll:
	TESTL R10, R10
	JNE   ask
	TESTL DX, DX
	JLE   ask
	NEED_IDLE(const_byEpoll, DI)
	BTSL  DI, FIELD(idleness_waited)
	JMP   none

select:
	MOVQ  DX, BX // it has only a set to read, of one word, and a timeout
	ORQ   R10, BX
	JNE   ask
	TESTQ SI, SI
	JEQ   ask
	TESTQ R8, R8
	JEQ   ask
	LEAL  -1(DI), R12
	CMPL  R12, $64
	JCC   ask
	MOVQ  IDLE(const_byPolling), BX
	NOTQ  BX
	ANDQ  (SI), BX
	ORQ   (R8), BX
	ORQ   8(R8), BX
	JNE   ask
	MOVQ  BX, (SI)
	JMP   none

poll:
	TESTL DX, DX
	JNE   ask
	MOVL  SI, R12
	CMPL  R12, $const_maxHabits
	JHI   ask

next:
	DECQ  R12
	JMI   none
	MOVL  (DI)(R12*8), BX
	NEED_IDLE(const_byPolling, BX)
	TESTW $const_writable, 4(DI)(R12*8)
	JNE   ask
	MOVW  $0, 6(DI)(R12*8)
	JMP   next

none:
	XORL AX, AX

answer:
	ADDQ $const_callTakes, clockPage_now(R11)
	SUBQ $const_fruitlessCall, clockPage_patience(R11)
	ADDQ $const_callSize, CX
	JMP  ask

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
