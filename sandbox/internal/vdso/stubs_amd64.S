// Code that is copied into each process's vDSO. It refers to nothing outside
// itself but through the three words at its start, which vdso.go fills in.

#include <asm/unistd.h>

#include "stubs_amd64.h"

	.section .rodata
	.globl	vdso_stubs, vdso_stubs_end
	.globl	vdso_stub_clock_gettime, vdso_stub_gettimeofday, vdso_stub_time, vdso_stub_getcpu
	.globl	vdso_stub_id, vdso_stub_stat, vdso_detours_off
	.balign	16
vdso_stubs:
.Loriginal:	.quad 0		// from here to the kernel's clock_gettime
.Lseconds:	.quad 0
.Lnanos:	.quad 0		// from 0 to 999999999

vdso_stub_clock_gettime:
.Lclock_gettime:
	endbr64
	push	%rdi
	push	%rsi
	push	%rax			// keeps the stack aligned
	lea	.Loriginal(%rip), %rax
	add	(%rax), %rax
	call	*%rax
	pop	%rcx
	pop	%rsi
	pop	%rdi
	test	%eax, %eax
	jnz	2f
	cmp	$11, %edi
	ja	2f
	mov	$0x921, %ecx		// REALTIME, its COARSE and ALARM, and TAI
	bt	%edi, %ecx
	jnc	2f
	mov	.Lseconds(%rip), %rdx
	mov	.Lnanos(%rip), %rcx
	add	8(%rsi), %rcx
	cmp	$1000000000, %rcx
	jl	1f
	sub	$1000000000, %rcx
	inc	%rdx
1:	add	%rdx, (%rsi)
	mov	%rcx, 8(%rsi)
2:	ret

vdso_stub_gettimeofday:
	endbr64
	test	%rsi, %rsi
	jz	1f
	movq	$0, (%rsi)		// struct timezone
1:	test	%rdi, %rdi
	jz	2f
	push	%rdi
	mov	%rdi, %rsi
	xor	%edi, %edi		// CLOCK_REALTIME
	call	.Lclock_gettime
	pop	%rdi
	mov	8(%rdi), %eax
	xor	%edx, %edx
	mov	$1000, %ecx
	div	%ecx
	mov	%rax, 8(%rdi)
2:	xor	%eax, %eax
	ret

vdso_stub_time:
	endbr64
	push	%rdi
	sub	$16, %rsp
	mov	%rsp, %rsi
	mov	$5, %edi		// CLOCK_REALTIME_COARSE, as the kernel's own reads
	call	.Lclock_gettime
	pop	%rax
	pop	%rcx
	pop	%rdi
	test	%rdi, %rdi
	jz	1f
	mov	%rax, (%rdi)
1:	ret

vdso_stub_getcpu:
	endbr64
	xor	%eax, %eax
	test	%rdi, %rdi
	jz	1f
	mov	%eax, (%rdi)
1:	test	%rsi, %rsi
	jz	2f
	mov	%eax, (%rsi)
2:	ret

// The two stubs below stand in for a system call: see detour_amd64.go. They get its
// number in eax and a value in ecx. They return with rcx zero and the result in rax,
// or else leave rax for the call to be made after all. Like the call itself, they
// change no other register but r11, and no flag.

vdso_detours_off:
.Loff:	.byte 0

// The value is the answer.
vdso_stub_id:
	pushfq
	cmpb	$0, .Loff(%rip)
	jne	.Ldecline
	mov	%ecx, %eax
.Lanswer:
	xor	%ecx, %ecx
	popfq
	ret
.Ldecline:
	mov	$1, %ecx
	popfq
	ret

// The kernel's own answer stands if it is an error, or is about a file on the mount
// whose id is the value.
vdso_stub_stat:
	pushfq
	cmpb	$0, .Loff(%rip)
	jne	.Ldecline
	push	%rdi
	push	%rsi
	push	%rdx
	push	%r8
	push	%r10
	push	%rax
	push	%rcx
	mov	%edi, %edi
	movabs	$(UNSEEN_MARK << 32), %rcx
	or	%rcx, %rdi
	syscall
	test	%rax, %rax
	js	3f
	cmpl	$__NR_fstat, 8(%rsp)
	jne	1f
	lea	.Lempty(%rip), %rsi
	mov	$0x1000, %r10d		// AT_EMPTY_PATH
1:	mov	%r10d, %edx
	or	$0x800, %edx		// AT_NO_AUTOMOUNT, which only statx does not imply
	mov	$0x1000, %r10d		// STATX_MNT_ID
	sub	$256, %rsp		// struct statx
	mov	%rsp, %r8
	mov	$__NR_statx, %eax
	syscall
	mov	144(%rsp), %rcx		// stx_mnt_id
	add	$256, %rsp
	sub	(%rsp), %rcx
	or	%rcx, %rax
	jz	3f
	mov	8(%rsp), %rax		// the number again, which unlike a result is positive
3:	add	$16, %rsp
	pop	%r10
	pop	%r8
	pop	%rdx
	pop	%rsi
	pop	%rdi
	test	%rax, %rax
	jg	.Ldecline
	jmp	.Lanswer
.Lempty:
	.byte	0
vdso_stubs_end:

	.section .note.GNU-stack, "", @progbits
