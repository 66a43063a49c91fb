#include "ocaml/opcodes.h"

enum {
    APPLY = 32,
    APPTERM = 36,
    CLOSUREREC = 44,
    MAKEFLOATBLOCK = 66,
    SWITCH = 87,
    C_CALLN = 98,

    RETURN_FRAME_WORDS = 3,
    MAX_COUNT = 1 << 24,
};

/* Instructions with consecutive numbers, which differ only in the number that their name ends in. */
typedef struct {
    uint8_t count;
    uint8_t operands;
    uint8_t effect;
    bool pushes;
    uint8_t pops;
    int8_t first_number;
    uint8_t step; /* from each number to the next; 0 if the number is the first operand */
} family;

/* By their first opcodes. */
static const family families[HF_OPCODE_COUNT] = {
    [0] = {8, 0, HF_DOES_LOAD, false, 0, 0, 1},    /* ACC0 */
    [8] = {1, 1, HF_DOES_LOAD},                    /* ACC */
    [9] = {1, 0, HF_DOES_KEEP, true},              /* PUSH */
    [10] = {8, 0, HF_DOES_LOAD, true, 0, 0, 1},    /* PUSHACC0 */
    [18] = {1, 1, HF_DOES_LOAD, true},             /* PUSHACC */
    [19] = {1, 1, HF_DOES_KEEP},                   /* POP */
    [20] = {1, 1, HF_DOES_ASSIGN},                 /* ASSIGN */
    [21] = {4, 0, HF_DOES_UNPACK, false, 0, 1, 1}, /* ENVACC1 */
    [25] = {1, 1, HF_DOES_UNPACK},                 /* ENVACC */
    [26] = {4, 0, HF_DOES_UNPACK, true, 0, 1, 1},  /* PUSHENVACC1 */
    [30] = {1, 1, HF_DOES_UNPACK, true},           /* PUSHENVACC */
    [31] = {1, 1, HF_DOES_BEGIN_CALL},             /* PUSH_RETADDR */
    [32] = {1, 1},                                 /* APPLY */
    [33] = {1, 0, HF_DOES_COMPUTE, false, 1},      /* APPLY1 */
    [34] = {1, 0, HF_DOES_COMPUTE, false, 2},      /* APPLY2 */
    [35] = {1, 0, HF_DOES_COMPUTE, false, 3},      /* APPLY3 */
    [36] = {1, 2, HF_DOES_RETURN},                 /* APPTERM */
    [37] = {4, 1, HF_DOES_RETURN},                 /* APPTERM1, RETURN */
    [41] = {1, 0, HF_DOES_KEEP},                   /* RESTART */
    [42] = {1, 1, HF_DOES_KEEP},                   /* GRAB */
    [43] = {1, 2, HF_DOES_CLOSURE},                /* CLOSURE */
    [44] = {1, 2, HF_DOES_CLOSURES},               /* CLOSUREREC */
    [45] = {3, 0, HF_DOES_RECUR, false, 0, -3, 3}, /* OFFSETCLOSUREM3 */
    [48] = {1, 1, HF_DOES_RECUR},                  /* OFFSETCLOSURE */
    [49] = {3, 0, HF_DOES_RECUR, true, 0, -3, 3},  /* PUSHOFFSETCLOSUREM3 */
    [52] = {1, 1, HF_DOES_RECUR, true},            /* PUSHOFFSETCLOSURE */
    [53] = {1, 1},                                 /* GETGLOBAL */
    [54] = {1, 1, HF_DOES_COMPUTE, true},          /* PUSHGETGLOBAL */
    [55] = {1, 2},                                 /* GETGLOBALFIELD */
    [56] = {1, 2, HF_DOES_COMPUTE, true},          /* PUSHGETGLOBALFIELD */
    [57] = {1, 1, HF_DOES_PUBLISH},                /* SETGLOBAL */
    [58] = {1, 0, HF_DOES_BLOCK},                  /* ATOM0 */
    [59] = {1, 1},                                 /* ATOM */
    [60] = {1, 0, HF_DOES_BLOCK, true},            /* PUSHATOM0 */
    [61] = {1, 1, HF_DOES_COMPUTE, true},          /* PUSHATOM */
    [62] = {1, 2, HF_DOES_BLOCK},                  /* MAKEBLOCK */
    [63] = {3, 1, HF_DOES_BLOCK, false, 0, 1, 1},  /* MAKEBLOCK1 */
    [66] = {1, 1},                                 /* MAKEFLOATBLOCK */
    [67] = {4, 0},                                 /* GETFIELD0 */
    [71] = {2, 1},                                 /* GETFIELD, GETFLOATFIELD */
    [73] = {4, 0, HF_DOES_COMPUTE, false, 1},      /* SETFIELD0 */
    [77] = {2, 1, HF_DOES_COMPUTE, false, 1},      /* SETFIELD, SETFLOATFIELD */
    [79] = {1, 0},                                 /* VECTLENGTH */
    [80] = {1, 0, HF_DOES_COMPUTE, false, 1},      /* GETVECTITEM */
    [81] = {1, 0, HF_DOES_COMPUTE, false, 2},      /* SETVECTITEM */
    [82] = {1, 0, HF_DOES_COMPUTE, false, 1},      /* GETBYTESCHAR */
    [83] = {1, 0, HF_DOES_COMPUTE, false, 2},      /* SETBYTESCHAR */
    [84] = {1, 1, HF_DOES_JUMP},                   /* BRANCH */
    [85] = {2, 1, HF_DOES_BRANCH},                 /* BRANCHIF, BRANCHIFNOT */
    [87] = {1, 1, HF_DOES_JUMP},                   /* SWITCH */
    [88] = {1, 0},                                 /* BOOLNOT */
    [89] = {1, 1, HF_DOES_BEGIN_TRY},              /* PUSHTRAP */
    [90] = {1, 0, HF_DOES_KEEP, false, 4},         /* POPTRAP */
    [91] = {1, 0, HF_DOES_LEAVE},                  /* RAISE */
    [92] = {1, 0, HF_DOES_KEEP},                   /* CHECK_SIGNALS */
    [93] = {1, 1},                                 /* C_CALL1 */
    [94] = {1, 1, HF_DOES_COMPUTE, false, 1},      /* C_CALL2 */
    [95] = {1, 1, HF_DOES_COMPUTE, false, 2},      /* C_CALL3 */
    [96] = {1, 1, HF_DOES_COMPUTE, false, 3},      /* C_CALL4 */
    [97] = {1, 1, HF_DOES_COMPUTE, false, 4},      /* C_CALL5 */
    [98] = {1, 2},                                 /* C_CALLN */
    [99] = {4, 0},                                 /* CONST0 */
    [103] = {1, 1},                                /* CONSTINT */
    [104] = {4, 0, HF_DOES_COMPUTE, true},         /* PUSHCONST0 */
    [108] = {1, 1, HF_DOES_COMPUTE, true},         /* PUSHCONSTINT */
    [109] = {1, 0},                                /* NEGINT */
    [110] = {17, 0, HF_DOES_COMPUTE, false, 1},    /* ADDINT to GEINT */
    [127] = {2, 1},                                /* OFFSETINT, OFFSETREF */
    [129] = {2, 0},                                /* ISINT, GETMETHOD */
    [131] = {6, 2, HF_DOES_BRANCH},                /* BEQ to BGEINT */
    [137] = {2, 0, HF_DOES_COMPUTE, false, 1},     /* ULTINT, UGEINT */
    [139] = {2, 2, HF_DOES_BRANCH},                /* BULTINT, BUGEINT */
    [141] = {1, 2, HF_DOES_COMPUTE, true},         /* GETPUBMET */
    [142] = {1, 0},                                /* GETDYNMET */
    [143] = {3, 0, HF_DOES_LEAVE},                 /* STOP, and the debugger's EVENT and BREAK */
    [146] = {2, 0, HF_DOES_LEAVE},                 /* RERAISE, RAISE_NOTRACE */
    [148] = {1, 0, HF_DOES_COMPUTE, false, 1},     /* GETSTRINGCHAR */
    [149] = {1, 0},                                /* PERFORM */
    [150] = {1, 0, HF_DOES_COMPUTE, false, 3},     /* RESUME */
    [151] = {2, 1, HF_DOES_LEAVE},                 /* RESUMETERM, REPERFORMTERM */
};

/* A block or a closure takes the accumulator as its first value. */
static void take_values(hf_operation *instruction, int32_t count)
{
    instruction->number = count;
    instruction->pushes |= count > 0;
    instruction->pops = (uint32_t)count;
}

/* For those whose operands say more than a number or a target. */
static void complete(uint32_t opcode, const int32_t *operands, hf_operation *instruction)
{
    uint32_t first = (uint32_t)instruction->number;
    if (opcode == HF_OPCODE_POP || opcode == APPLY) {
        instruction->pops = first + (opcode == APPLY ? RETURN_FRAME_WORDS : 0);
    } else if (opcode == MAKEFLOATBLOCK || opcode == C_CALLN) {
        instruction->pops = first - 1;
    } else if (opcode == APPTERM) {
        instruction->number = operands[1];
    } else if (opcode == SWITCH || opcode == CLOSUREREC) {
        instruction->first_target++;
        instruction->target_count = opcode == SWITCH ? (first & 0xffff) + (first >> 16) : first % MAX_COUNT;
        instruction->words += instruction->target_count;
        if (opcode == CLOSUREREC)
            take_values(instruction, operands[1]);
    } else if (instruction->effect == HF_DOES_CLOSURE || instruction->effect == HF_DOES_BLOCK) {
        take_values(instruction, instruction->number);
        if (instruction->effect == HF_DOES_BLOCK && instruction->words > 1 && operands[instruction->words - 2] != 0)
            instruction->effect = HF_DOES_COMPUTE;
    }
}

bool hf_operation_decode(const int32_t *code, size_t words, uint32_t offset, hf_operation *instruction_out)
{
    if (offset >= words || (uint32_t)code[offset] >= HF_OPCODE_COUNT)
        return false;
    uint32_t opcode = (uint32_t)code[offset];
    uint32_t rank = 0;
    while (families[opcode - rank].count == 0)
        rank++;
    const family *found = &families[opcode - rank];
    if ((size_t)offset + 1 + found->operands > words)
        return false;

    hf_operation_effect effect = (hf_operation_effect)found->effect;
    hf_operation instruction = {1U + found->operands, effect, found->pushes, found->pops};
    instruction.number =
        found->step || !found->operands ? found->first_number + (int32_t)rank * found->step : code[offset + 1];
    instruction.first_target = offset + found->operands;
    instruction.target_count =
        effect == HF_DOES_CLOSURE || effect == HF_DOES_BEGIN_TRY || effect == HF_DOES_BRANCH || effect == HF_DOES_JUMP;
    complete(opcode, code + offset + 1, &instruction);
    *instruction_out = instruction;
    return instruction.pops < MAX_COUNT && (size_t)offset + instruction.words <= words;
}
