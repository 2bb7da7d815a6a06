// Code that is copied into each process's vDSO. It refers to nothing outside
// itself but through the three words at its start, which vdso.go fills in.

	.section .rodata
	.globl	vdso_stubs, vdso_stubs_end
	.globl	vdso_stub_clock_gettime, vdso_stub_gettimeofday, vdso_stub_time, vdso_stub_getcpu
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
vdso_stubs_end:

	.section .note.GNU-stack, "", @progbits
