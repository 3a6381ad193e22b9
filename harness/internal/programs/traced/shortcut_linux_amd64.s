// This never runs in the lab. Like the clock's functions, it is copied into each program's vDSO.

#include "go_asm.h"
#include "textflag.h"

// PAGE puts the clockPage in R11.
#define PAGE \
	LONG $0x001d8d4c; WORD $0; BYTE $0 /* LEAQ 0(IP), R11 */ \
	ANDQ $~(const_pageSize-1), R11 \
	ADDQ $const_clockPageAt, R11

#define RESTORE \
	MOVQ FIELD(shortcuts_saved), BX \
	MOVQ FIELD(shortcuts_saved+8), R12

#define FIELD(name) (clockPage_shortcuts+name)(R11)
#define OPEN(use) FIELD(shortcuts_open+use*const_maxShort/8)

// NEED_OPEN leaves the call to the lab unless the descriptor in a register is open to a use.
#define NEED_OPEN(use, fd) \
	CMPL fd, $const_maxShort \
	JCC  ask \
	BTL  fd, OPEN(use) \
	JCC  ask

// NEED_TURN leaves it to the lab if another descriptor than that in DI has changed. It puts DI+1 in BX.
#define NEED_TURN \
	CMPQ DI, $const_maxShort \
	JCC  ask \
	LEAQ 1(DI), BX \
	CMPQ FIELD(shortcuts_changed), $0 \
	JEQ  3(PC) \
	CMPQ FIELD(shortcuts_changed), BX \
	JNE  ask

// PASS has Linux make the call. The way back is on the stack, below the red zone, since a signal's handler may come here too.
#define PASS \
	RESTORE \
	ADDQ $const_callSize, CX \
	SUBQ $136, SP \
	MOVQ CX, 0(SP) \
	MOVQ $(const_unseen<<32), CX \
	ORQ  CX, DI \
	SYSCALL \
	MOVL DI, DI

#define GO_BACK \
	MOVQ 0(SP), CX \
	ADDQ $136, SP \
	JMP  CX

// shortcut comes before the SYSCALL at CX. Like that, it may change only AX, CX and R11.
TEXT ·shortcut(SB), NOSPLIT|NOFRAME, $0-0
	PAGE
	MOVQ BX, FIELD(shortcuts_saved)
	MOVQ R12, FIELD(shortcuts_saved+8)
	MOVQ clockPage_now(R11), BX
	CMPQ BX, FIELD(shortcuts_until)
	JGT  ask
	CMPQ clockPage_patience(R11), $const_fruitlessCall
	JLE  ask
	MOVL DX, BX
	CMPL AX, $47 // recvmsg
	JEQ  receive
	MOVL R10, BX
	CMPL AX, $45 // recvfrom
	JEQ  receive
	TESTL AX, AX
	JEQ  read
	CMPL AX, $1  // write
	JEQ  send
	CMPL AX, $20 // writev
	JEQ  send
	CMPL AX, $44 // sendto
	JEQ  send
	CMPL AX, $46 // sendmsg
	JEQ  send
	CMPQ FIELD(shortcuts_changed), $0
	JNE  ask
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
	RESTORE
	JMP  CX

receive:
	TESTL $0x2101, BX // MSG_ERRQUEUE, MSG_WAITALL and MSG_OOB
	JNE   ask
	NEED_TURN
	BTL   DI, OPEN(const_passingIn)
	JCS   passIn
	NEED_OPEN(const_receiving, DI)
	MOVQ  $-const_wouldWait, AX
	JMP   answer

read:
	NEED_TURN
	BTL  DI, OPEN(const_passingIn)
	JCS  passIn
	BTL  DI, OPEN(const_reading)
	JCC  ask
	CMPQ FIELD(shortcuts_freeCalls), $const_maxFreeCalls
	JGE  ask
	INCQ FIELD(shortcuts_freeCalls)
	JMP  pass

passIn:
	ADDQ $const_callTakes, clockPage_now(R11)
	PASS
	PAGE
	CMPQ AX, $-const_wouldWait
	JEQ  nothingCame
	LEAQ 1(DI), CX
	MOVQ CX, FIELD(shortcuts_changed)
	GO_BACK

nothingCame:
	SUBQ $const_fruitlessCall, clockPage_patience(R11)
	GO_BACK

send:
	NEED_TURN
	NEED_OPEN(const_passingOut, DI)
	MOVQ BX, FIELD(shortcuts_changed) // now, since a SIGPIPE would stop it
	ADDQ $const_callTakes, clockPage_now(R11)

pass:
	PASS
	GO_BACK

epoll:
	TESTL R10, R10
	JNE   ask
	TESTL DX, DX
	JLE   ask
	NEED_OPEN(const_epolling, DI)
	BTSL  DI, FIELD(shortcuts_waited)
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
	MOVQ  OPEN(const_polling), BX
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
	NEED_OPEN(const_polling, BX)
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
