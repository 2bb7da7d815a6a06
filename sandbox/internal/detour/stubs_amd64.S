// Stubs that stand in for a system call: see stubs_amd64.go. They are copied into a
// process's vDSO, and refer to nothing outside themselves.
//
// Each gets the call's number in eax and a value in ecx. It returns with rcx zero and
// the result in rax, or else leaves rax for the call to be made after all. Like the call
// itself, it changes no other register but r11, and no flag.

#include <asm/errno.h>
#include <asm/unistd.h>

#include "stubs.h"

	.section .rodata
	.globl	detours, detours_end, detours_off, detours_mounts, detour_id, detour_stat, detour_path, detour_open
detours:
detours_off:
.Loff:	.byte 0
.Lempty:
	.byte 0
detours_mounts:
.Lmounts:
	.fill	MOST_MOUNTS, 4, 0

.macro	enter_stub
	pushfq
	push	%rdi
	push	%rsi
	push	%rdx
	push	%r8
	push	%r9
	push	%r10
	push	%rax
	cmpb	$0, .Loff(%rip)
	jne	.Ldecline
.endm

.macro	mark_descriptor
	mov	%edi, %edi
	movabs	$(MARK << 32), %rcx
	or	%rcx, %rdi
.endm

// Finds the end of the path at rsi. It leaves that in rcx, and the last four bytes in
// eax, the latest lowest. A plain path holds no "..".
.macro	read_path plain
	// A bad pointer must give EFAULT and no crash. This call reads before it refuses.
	push	%rsi
	push	%rdx
	push	%r10
	push	%rdi
	mov	$-1, %edi
	and	$-8, %rsi
	xor	%edx, %edx
	mov	$8, %r10d
	mov	$__NR_rt_sigprocmask, %eax
	syscall
	pop	%rdi
	pop	%r10
	pop	%rdx
	pop	%rsi
	cmp	$-EINVAL, %rax
	jne	.Ldecline
	mov	%rsi, %rcx
	xor	%eax, %eax
8:	cmpb	$0, (%rcx)
	je	9f
	shl	$8, %eax
	mov	(%rcx), %al
.if \plain
	cmp	$0x2e2e, %ax		// ".."
	je	.Ldecline
.endif
	inc	%rcx
	test	$0xfff, %ecx		// the next page may not be mapped
	jnz	8b
	jmp	.Ldecline
9:
.endm

.macro	decline_writing
	test	$01103, %edx		// O_TRUNC, O_CREAT, O_RDWR and O_WRONLY
	jnz	.Ldecline
.endm

// The value is the answer.
detour_id:
	enter_stub
	mov	%ecx, %eax
.Lanswer:
	xor	%ecx, %ecx
	pop	%r11
	jmp	1f
.Ldecline:
	mov	$1, %ecx
	pop	%rax
1:	pop	%r10
	pop	%r9
	pop	%r8
	pop	%rdx
	pop	%rsi
	pop	%rdi
	popfq
	ret

// The kernel's own answer stands if it is an error, or is about a file on one of
// the mounts.
detour_stat:
	enter_stub
	mark_descriptor
	syscall
	test	%rax, %rax
	js	.Lanswer
	cmpl	$__NR_fstat, (%rsp)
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
	mov	144(%rsp), %edx		// stx_mnt_id
	add	$256, %rsp
	test	%rax, %rax
	jnz	.Ldecline
	lea	.Lmounts(%rip), %rsi
	mov	$MOST_MOUNTS, %ecx
2:	cmp	-4(%rsi,%rcx,4), %edx
	je	.Lanswer
	loop	2b
	jmp	.Ldecline

// The kernel's own answer stands for a plain path with one of the starts.
detour_path:
	enter_stub
	mov	%ecx, %r8d
	mov	%eax, %r9d
	cmp	$__NR_fstat, %eax
	je	.Lbranded
	// The old calls become those that take a descriptor first, which can bear the mark.
	cmp	$__NR_openat, %eax
	jae	1f
	mov	%rdx, %r10
	mov	%rsi, %rdx
	mov	%rdi, %rsi
	mov	$__NR_readlinkat, %r9d
	cmp	$__NR_readlink, %eax
	je	1f
	mov	$__NR_faccessat, %r9d

1:	read_path plain=1
	cmp	%rsi, %rcx
	jne	1f
	cmp	$__NR_newfstatat, %r9d
	je	.Lbranded
1:	lea	.Lstarts(%rip), %r11
2:	cmpb	$0, (%r11)
	jne	1f
	inc	%r11			// on to the folders that are only searched
	xor	$SEARCHED, %r8b
	test	$SEARCHED, %r8b
	jz	.Ldecline
	cmp	$__NR_openat, %r9d
	jne	2b
	jmp	.Ldecline
1:	mov	%rsi, %rcx
3:	mov	(%r11), %al
	inc	%r11
	test	%al, %al
	jz	4f
	inc	%rcx
	cmp	-1(%rcx), %al
	je	3b
	cmpb	$0, -1(%rcx)		// the folder itself lacks only the final slash
	jne	7f
	cmpw	$0x002f, -1(%r11)
	je	4f
7:	inc	%r11			// on to the next start
	cmpb	$0, -1(%r11)
	jne	7b
	jmp	2b

4:	mark_descriptor
	cmp	$__NR_openat, %r9d
	je	.Lopen
	cmp	$__NR_faccessat, %r9d
	je	1f
	cmp	$__NR_faccessat2, %r9d
	jne	2f
1:	test	$2, %dl			// W_OK, of which the kernel knows too little
	jnz	.Ldecline
2:	mov	%r9d, %eax
	syscall
	test	%rax, %rax
	js	.Lanswer
	test	$ERRORS_ONLY, %r8b
	jz	.Lanswer
	// A stat that met no link has found a file of the system's.
	and	$(AS_IS | SEARCHED), %r8b
	cmp	$AS_IS, %r8b
	jne	.Ldecline
	and	$0x100, %r10d		// AT_SYMLINK_NOFOLLOW
	shl	$9, %r10d		// O_NOFOLLOW
	lea	012000000(%r10), %edx	// O_PATH and O_CLOEXEC
	call	.Lopen_unlinked
	test	%eax, %eax
	js	.Ldecline
	mov	%eax, %edi
	mov	$__NR_close, %eax
	syscall
	jmp	.Lanswer

.Lopen:
	decline_writing
	test	$FOLLOW_LINKS, %r8b
	jz	1f
	mov	%r9d, %eax
	syscall
	jmp	2f
	// A link might lead to a faked file, so this open follows none.
1:	call	.Lopen_unlinked
	cmp	$-ENOENT, %rax
	je	.Lanswer
	test	%rax, %rax
	js	.Ldecline
2:	test	%rax, %rax
	js	.Lanswer
	test	$AS_IS, %r8b
	jz	.Lanswer
	mov	%eax, %edi
	mov	$10, %esi		// F_SETSIG
	mov	$BRAND, %edx
	mov	$__NR_fcntl, %eax
	syscall
	mov	%edi, %eax
	jmp	.Lanswer

.Lopen_unlinked:
	mov	%edx, %edx
	push	$4			// struct open_how: RESOLVE_NO_SYMLINKS, no mode, the flags
	push	$0
	push	%rdx
	mov	%rsp, %rdx
	mov	$24, %r10d
	mov	$__NR_openat2, %eax
	syscall
	add	$24, %rsp
	ret

.Lbranded:
	test	$AS_IS, %r8b
	jz	.Ldecline
	push	%rsi
	mov	$11, %esi		// F_GETSIG
	mov	$__NR_fcntl, %eax
	syscall
	pop	%rsi
	cmp	$BRAND, %eax
	jne	.Ldecline
	mark_descriptor
	mov	%r9d, %eax
	syscall
	jmp	.Lanswer

// The kernel's own answer stands for an open to read, but of a process's status or loginuid.
detour_open:
	enter_stub
	decline_writing
	read_path plain=0
	cmp	$0x61747573, %eax	// "atus"
	je	.Ldecline
	cmp	$0x6e756964, %eax	// "nuid"
	je	.Ldecline
	mark_descriptor
	mov	$__NR_openat, %eax
	syscall
	jmp	.Lanswer

// The starts are put here, each with a NUL, and then another. The searched folders follow likewise.
.Lstarts:
detours_end:

	.section .note.GNU-stack, "", @progbits
