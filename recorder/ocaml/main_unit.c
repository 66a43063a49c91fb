/* The instruction that pops the bindings is replaced by the call of a primitive, which is as long, and then pops them
 * itself. Bytecode is only data to the processor, so that needs no leave from the system. */
#include "ocaml/main_unit.h"

#include "ocaml/host.h"
#include "ocaml/interpreter.h"
#include "ocaml/opcodes.h"
#include "ocaml/pieces.h"

/* What the interpreter pushes for the call of a primitive. */
enum {
    SAVED_CLOSURE,
    SAVED_ADDRESS,
};

static struct {
    void (*at_end)(void);
    hf_primitive lender;
    uintptr_t return_address;
    size_t popped_words;
    uint32_t slot;
} watched;

static uintptr_t **stack_pointer(void)
{
    char *domain = hf_host.current_domain();
    const hf_ocaml_layout *layout = &hf_host.runtime.layout;
    return layout->has_domains ? *(uintptr_t ***)(domain + layout->at.current_stack)
                               : (uintptr_t **)(domain + layout->at.extern_sp);
}

static hf_value *unit_slot(void)
{
    return hf_value_fields(*(hf_value *)hf_host.runtime.caml_global_data) + watched.slot;
}

/* The unit's block is stored a moment early, as any other root for it would share all that it exports. */
static hf_value end_or_pass_on(hf_value block)
{
    if ((*stack_pointer())[SAVED_ADDRESS] != watched.return_address)
        return watched.lender(block);
    ((void (*)(hf_value *, hf_value))hf_host.optional.caml_modify)(unit_slot(), block);
    watched.at_end();

    uintptr_t *saved = *stack_pointer();
    *stack_pointer() = memmove(saved + watched.popped_words, saved, (SAVED_ADDRESS + 1) * sizeof *saved);
    return *unit_slot();
}

static bool hides_values(const hf_bytecode *program, const hf_bytecode_unit *unit)
{
    for (uint32_t index = 0; index < unit->binding_count; index++) {
        const hf_bytecode_binding *binding = &program->bindings.items[unit->first_binding + index];
        bool is_compilers = binding->copy || (binding->is_module && binding->name == unit->name);
        if (binding->field < 0 && !is_compilers)
            return true;
    }
    return false;
}

/* The linker puts Std_exit after the main unit. */
void hf_main_unit_watch(void (*at_end)(void))
{
    const hf_bytecode *program = hf_host.runtime.interpreter ? &hf_host.runtime.interpreter->program : NULL;
    const hf_bytecode_unit *last = program ? hf_bytecode_unit_named(program, "Std_exit") : NULL;
    if (watched.at_end || !last || last == program->units.items || !hf_host.optional.caml_modify)
        return;
    const hf_bytecode_unit *unit = last - 1;
    int32_t number;
    watched.lender = (hf_primitive)hf_host.optional.caml_sys_getcwd;
    if (!unit->name || !unit->final_pop || !hides_values(program, unit) ||
        !hf_interpreter_borrow((hf_function)watched.lender, (hf_function)end_or_pass_on, &number))
        return;

    int32_t *pop = (int32_t *)program->address + unit->final_pop;
    watched.at_end = at_end;
    watched.return_address = (uintptr_t)(pop + HF_POP_WORDS);
    watched.popped_words = (size_t)pop[1];
    watched.slot = unit->slot;
    pop[0] = hf_interpreter_thread(HF_OPCODE_C_CALL1);
    pop[1] = number;
}
