// Code that is copied into each process's vDSO. It refers to nothing outside
// itself but through the three words at its start, which vdso.go fills in.

	.section .rodata
	.globl	vdso_stubs, vdso_stubs_end
	.globl	vdso_stub_clock_gettime, vdso_stub_gettimeofday
	.balign	16
vdso_stubs:
.Loriginal:	.quad 0		// from here to the kernel's clock_gettime
.Lseconds:	.quad 0
.Lnanos:	.quad 0		// from 0 to 999999999
.Lbillion:	.quad 1000000000

vdso_stub_clock_gettime:
.Lclock_gettime:
	hint	#34			// bti c
	stp	x29, x30, [sp, #-32]!
	mov	x29, sp
	stp	x0, x1, [sp, #16]
	adr	x2, .Loriginal
	ldr	x3, [x2]
	add	x2, x2, x3
	blr	x2
	ldp	x2, x1, [sp, #16]
	cbnz	w0, 2f
	cmp	w2, #11
	b.hi	2f
	mov	w3, #0x921		// REALTIME, its COARSE and ALARM, and TAI
	lsr	w3, w3, w2
	tbz	w3, #0, 2f
	ldp	x2, x3, [x1]
	ldr	x4, .Lseconds
	add	x2, x2, x4
	ldr	x4, .Lnanos
	add	x3, x3, x4
	ldr	x4, .Lbillion
	cmp	x3, x4
	b.lt	1f
	sub	x3, x3, x4
	add	x2, x2, #1
1:	stp	x2, x3, [x1]
2:	ldp	x29, x30, [sp], #32
	ret

vdso_stub_gettimeofday:
	hint	#34			// bti c
	cbz	x1, 1f
	str	xzr, [x1]		// struct timezone
1:	cbz	x0, 2f
	stp	x29, x30, [sp, #-32]!
	mov	x29, sp
	str	x0, [sp, #16]
	mov	x1, x0
	mov	w0, #0			// CLOCK_REALTIME
	bl	.Lclock_gettime
	ldr	x1, [sp, #16]
	ldr	x2, [x1, #8]
	mov	x3, #1000
	udiv	x2, x2, x3
	str	x2, [x1, #8]
	ldp	x29, x30, [sp], #32
2:	mov	w0, #0
	ret
vdso_stubs_end:

	.section .note.GNU-stack, "", %progbits
