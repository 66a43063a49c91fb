/* The instructions by which OCaml's and Linux's fixed sequences are known, and those that holdfast writes. */
#ifndef HF_ARCH_ARM64_ENCODINGS_H
#define HF_ARCH_ARM64_ENCODINGS_H

#define LOAD_YOUNG_LIMIT 0xf9400390U         /* ldr x16, [x28] */
#define COMPARE_WITH_YOUNG_LIMIT 0xeb10037fU /* cmp x27, x16 */

#define PUSH_HANDLER_LINK 0xf81f0ffaU     /* str x26, [sp, -16]! */
#define STORE_HANDLER_ADDRESS 0xf90007f0U /* str x16, [sp, 8] */
#define LOAD_HANDLER_ADDRESS 0xf94007f0U  /* ldr x16, [sp, 8] */
#define POP_HANDLER_LINK 0xf84107faU      /* ldr x26, [sp], 16 */
#define POP_HANDLER 0xa8c143faU           /* ldp x26, x16, [sp], 16 */

#define PUSH_X29 0xf81f0ffdU         /* str x29, [sp, -16]! */
#define POP_X29 0xf84107fdU          /* ldr x29, [sp], 16 */
#define STACK_FROM_X29 0x910003bfU   /* mov sp, x29 */
#define STACK_FROM_X19 0x9100027fU   /* mov sp, x19 */
#define PUSH_WANTED_SIZE 0xa9bf7bf0U /* stp x16, x30, [sp, -16]! */
#define POP_WANTED_SIZE 0xa8c17bf0U  /* ldp x16, x30, [sp], 16 */

#define CALL_X8 0xd63f0100U  /* blr x8 */
#define CALL_X17 0xd63f0220U /* blr x17 */
#define JUMP_X16 0xd61f0200U /* br x16 */
#define JUMP_X17 0xd61f0220U /* br x17 */
#define JUMP_X19 0xd61f0260U /* br x19 */
#define CALL_BY(bytes) (0x94000000U | ((uint32_t)(bytes) >> 2 & 0x3ffffff))
#define MOVE(to, from) (0xaa0003e0U | (uint32_t)(from) << 16 | (to))
#define LOAD(to, base, bytes) (0xf9400000U | (uint32_t)(bytes) / 8 << 10 | (uint32_t)(base) << 5 | (to))
#define LOAD_LITERAL(to, bytes_ahead) (0x58000000U | (uint32_t)(bytes_ahead) / 4 << 5 | (to))

#define IS_HINT(word) (((word)&0xfffff01fU) == 0xd503201fU) /* nop, a landing pad, or the check of a signature */
#define IS_BREAKPOINT(word) (((word)&0xffe0001fU) == 0xd4200000U)

#define SYSTEM_CALL 0xd4000001U          /* svc 0 */
#define CHOOSE_SIGNAL_RETURN 0xd2801168U /* mov x8, 139 */

#endif
