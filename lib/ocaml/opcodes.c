#include "ocaml/opcodes.h"

#include "base/compiler.h"

enum {
    POP = 19,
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

static const family families[] = {
    {8, 0, HF_DOES_LOAD, false, 0, 0, 1},   /* ACC0 */
    {1, 1, HF_DOES_LOAD},                   /* ACC */
    {1, 0, HF_DOES_KEEP, true},             /* PUSH */
    {8, 0, HF_DOES_LOAD, true, 0, 0, 1},    /* PUSHACC0 */
    {1, 1, HF_DOES_LOAD, true},             /* PUSHACC */
    {1, 1, HF_DOES_KEEP},                   /* POP */
    {1, 1, HF_DOES_ASSIGN},                 /* ASSIGN */
    {4, 0, HF_DOES_UNPACK, false, 0, 1, 1}, /* ENVACC1 */
    {1, 1, HF_DOES_UNPACK},                 /* ENVACC */
    {4, 0, HF_DOES_UNPACK, true, 0, 1, 1},  /* PUSHENVACC1 */
    {1, 1, HF_DOES_UNPACK, true},           /* PUSHENVACC */
    {1, 1, HF_DOES_BEGIN_CALL},             /* PUSH_RETADDR */
    {1, 1},                                 /* APPLY */
    {1, 0, HF_DOES_COMPUTE, false, 1},      /* APPLY1 */
    {1, 0, HF_DOES_COMPUTE, false, 2},      /* APPLY2 */
    {1, 0, HF_DOES_COMPUTE, false, 3},      /* APPLY3 */
    {1, 2, HF_DOES_RETURN},                 /* APPTERM */
    {4, 1, HF_DOES_RETURN},                 /* APPTERM1, RETURN */
    {1, 0, HF_DOES_KEEP},                   /* RESTART */
    {1, 1, HF_DOES_KEEP},                   /* GRAB */
    {1, 2, HF_DOES_CLOSURE},                /* CLOSURE */
    {1, 2, HF_DOES_CLOSURES},               /* CLOSUREREC */
    {3, 0, HF_DOES_RECUR, false, 0, -3, 3}, /* OFFSETCLOSUREM3 */
    {1, 1, HF_DOES_RECUR},                  /* OFFSETCLOSURE */
    {3, 0, HF_DOES_RECUR, true, 0, -3, 3},  /* PUSHOFFSETCLOSUREM3 */
    {1, 1, HF_DOES_RECUR, true},            /* PUSHOFFSETCLOSURE */
    {1, 1},                                 /* GETGLOBAL */
    {1, 1, HF_DOES_COMPUTE, true},          /* PUSHGETGLOBAL */
    {1, 2},                                 /* GETGLOBALFIELD */
    {1, 2, HF_DOES_COMPUTE, true},          /* PUSHGETGLOBALFIELD */
    {1, 1, HF_DOES_PUBLISH},                /* SETGLOBAL */
    {1, 0, HF_DOES_BLOCK},                  /* ATOM0 */
    {1, 1},                                 /* ATOM */
    {1, 0, HF_DOES_BLOCK, true},            /* PUSHATOM0 */
    {1, 1, HF_DOES_COMPUTE, true},          /* PUSHATOM */
    {1, 2, HF_DOES_BLOCK},                  /* MAKEBLOCK */
    {3, 1, HF_DOES_BLOCK, false, 0, 1, 1},  /* MAKEBLOCK1 */
    {1, 1},                                 /* MAKEFLOATBLOCK */
    {4, 0},                                 /* GETFIELD0 */
    {2, 1},                                 /* GETFIELD, GETFLOATFIELD */
    {4, 0, HF_DOES_COMPUTE, false, 1},      /* SETFIELD0 */
    {2, 1, HF_DOES_COMPUTE, false, 1},      /* SETFIELD, SETFLOATFIELD */
    {1, 0},                                 /* VECTLENGTH */
    {1, 0, HF_DOES_COMPUTE, false, 1},      /* GETVECTITEM */
    {1, 0, HF_DOES_COMPUTE, false, 2},      /* SETVECTITEM */
    {1, 0, HF_DOES_COMPUTE, false, 1},      /* GETBYTESCHAR */
    {1, 0, HF_DOES_COMPUTE, false, 2},      /* SETBYTESCHAR */
    {1, 1, HF_DOES_JUMP},                   /* BRANCH */
    {2, 1, HF_DOES_BRANCH},                 /* BRANCHIF, BRANCHIFNOT */
    {1, 1, HF_DOES_JUMP},                   /* SWITCH */
    {1, 0},                                 /* BOOLNOT */
    {1, 1, HF_DOES_BEGIN_TRY},              /* PUSHTRAP */
    {1, 0, HF_DOES_KEEP, false, 4},         /* POPTRAP */
    {1, 0, HF_DOES_LEAVE},                  /* RAISE */
    {1, 0, HF_DOES_KEEP},                   /* CHECK_SIGNALS */
    {1, 1},                                 /* C_CALL1 */
    {1, 1, HF_DOES_COMPUTE, false, 1},      /* C_CALL2 */
    {1, 1, HF_DOES_COMPUTE, false, 2},      /* C_CALL3 */
    {1, 1, HF_DOES_COMPUTE, false, 3},      /* C_CALL4 */
    {1, 1, HF_DOES_COMPUTE, false, 4},      /* C_CALL5 */
    {1, 2},                                 /* C_CALLN */
    {4, 0},                                 /* CONST0 */
    {1, 1},                                 /* CONSTINT */
    {4, 0, HF_DOES_COMPUTE, true},          /* PUSHCONST0 */
    {1, 1, HF_DOES_COMPUTE, true},          /* PUSHCONSTINT */
    {1, 0},                                 /* NEGINT */
    {17, 0, HF_DOES_COMPUTE, false, 1},     /* ADDINT to GEINT */
    {2, 1},                                 /* OFFSETINT, OFFSETREF */
    {2, 0},                                 /* ISINT, GETMETHOD */
    {6, 2, HF_DOES_BRANCH},                 /* BEQ to BGEINT */
    {2, 0, HF_DOES_COMPUTE, false, 1},      /* ULTINT, UGEINT */
    {2, 2, HF_DOES_BRANCH},                 /* BULTINT, BUGEINT */
    {1, 2, HF_DOES_COMPUTE, true},          /* GETPUBMET */
    {1, 0},                                 /* GETDYNMET */
    {3, 0, HF_DOES_LEAVE},                  /* STOP, and the debugger's EVENT and BREAK */
    {2, 0, HF_DOES_LEAVE},                  /* RERAISE, RAISE_NOTRACE */
    {1, 0, HF_DOES_COMPUTE, false, 1},      /* GETSTRINGCHAR */
    {1, 0},                                 /* PERFORM */
    {1, 0, HF_DOES_COMPUTE, false, 3},      /* RESUME */
    {2, 1, HF_DOES_LEAVE},                  /* RESUMETERM, REPERFORMTERM */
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
    if (opcode == POP || opcode == APPLY) {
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
    uint32_t opcode = offset < words ? (uint32_t)code[offset] : HF_OPCODE_COUNT;
    const family *found = families;
    uint32_t rank = opcode;
    for (; found < families + HF_COUNT(families) && rank >= found->count; found++)
        rank -= found->count;
    if (opcode >= HF_OPCODE_COUNT || (size_t)offset + 1 + found->operands > words)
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
