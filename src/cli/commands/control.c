#include <inttypes.h>

#include "capture/control.h"
#include "cli/command.h"
#include "render/json.h"
#include "render/table.h"

enum {
    /* For the program to come to a point where garbage can be collected, or a snapshot taken. */
    PATIENCE_MS = 5000
};

static const char *const verb_names[HF_CONTROL_VERB_COUNT] = {"start", "stop", "mark", "snapshot"};

/* False for a status, which asks for nothing. */
static hf_error *parse_request(const hf_invocation *invocation, hf_control_request *request_out, bool *asks_out)
{
    const char *word = invocation->operand_count > 1 ? invocation->operands[1] : "status";
    const char *name = invocation->operand_count > 2 ? invocation->operands[2] : NULL;
    size_t verb = 0;
    while (verb < HF_CONTROL_VERB_COUNT && strcmp(word, verb_names[verb]) != 0)
        verb++;
    *asks_out = verb < HF_CONTROL_VERB_COUNT;
    if (!*asks_out && strcmp(word, "status") != 0)
        return hf_error_create(HF_ERROR_USAGE, "\"%s\" is not one of status, start, stop, mark and snapshot", word);
    if (verb == HF_CONTROL_MARK && (!name || !name[0]))
        return hf_error_create(HF_ERROR_USAGE, "mark needs a name");
    if (name && verb != HF_CONTROL_MARK && verb != HF_CONTROL_SNAPSHOT)
        return hf_error_create(HF_ERROR_USAGE, "%s takes no name", word);
    if (!name || !name[0])
        name = verb == HF_CONTROL_SNAPSHOT ? "request" : "";
    *request_out =
        (hf_control_request){.verb = (hf_control_verb)verb, .name = hf_slice_of(name), .patience_ms = PATIENCE_MS};
    return NULL;
}

static hf_error *find_targets(const char *operand, hf_control_targets *targets)
{
    uint64_t pid;
    hf_control_target target;
    if (!hf_slice_to_count(hf_slice_of(operand), &pid)) {
        HF_TRY(hf_control_at(operand, &target));
        return hf_vector_push(targets, target);
    }
    HF_TRY(hf_control_find(pid, targets));
    if (targets->count > 0)
        return NULL;
    return hf_error_create(HF_ERROR_ABSENT,
                           "process %s has no control channel here: start it with `holdfast run`, or in a container "
                           "choose a path for the channel with --control",
                           operand);
}

static hf_error *ask(hf_invocation *invocation, hf_control_target *target, const hf_control_request *request)
{
    hf_control_reply reply;
    HF_TRY(hf_control_ask(target, request, &reply));
    if (reply.outcome == HF_CONTROL_IDLE)
        return hf_error_create(HF_ERROR_LIMIT, "process %" PRIu64 " came to no point where it could do that; try again",
                               target->pid);
    if (reply.cause[0])
        hf_warn(&invocation->warnings, "process %" PRIu64 ": %s", target->pid, reply.cause);
    if (request->verb == HF_CONTROL_START || request->verb == HF_CONTROL_STOP)
        target->is_sampling = request->verb == HF_CONTROL_START;
    return NULL;
}

/* One that fails keeps none of the others from being asked. One of several that has ended meanwhile is left out. */
static hf_error *ask_all(hf_invocation *invocation, hf_control_targets *targets, const hf_control_request *request)
{
    hf_error *first = NULL;
    size_t kept = 0;
    for (size_t index = 0; index < targets->count; index++) {
        hf_error *error = ask(invocation, &targets->items[index], request);
        bool is_last_hope = kept == 0 && index + 1 == targets->count;
        if (!error)
            targets->items[kept++] = targets->items[index];
        else if (!first && (error->kind != HF_ERROR_ABSENT || is_last_hope))
            first = error;
        else
            hf_error_destroy(error);
    }
    targets->count = kept;
    return first;
}

static json_t *as_json(const hf_control_targets *targets)
{
    json_t *list = json_array();
    for (const hf_control_target *each = targets->items; each < targets->items + targets->count; each++) {
        list =
            hf_json_append(list, json_pack("{s:I, s:o, s:b, s:o, s:o}", "pid", (json_int_t)each->pid, "executable",
                                           hf_json_name(each->executable), "sampling", each->is_sampling, "recording",
                                           hf_json_name(each->recording), "channel", hf_json_name(each->path.text)));
    }
    return json_pack("{s:o}", "processes", list);
}

static void print_table(const hf_control_targets *targets, hf_text *text)
{
    static const hf_column columns[] = {{"PID", true}, {"PROGRAM"}, {"STATE"}, {"RECORDING"}};
    hf_table table;
    hf_table_init(&table, columns, HF_COUNT(columns));
    for (const hf_control_target *each = targets->items; each < targets->items + targets->count; each++) {
        hf_table_cell(&table, HF_STYLE_PLAIN, "%" PRIu64, each->pid);
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", hf_base_name(each->executable));
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", each->is_sampling ? "sampling" : "standing by");
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", each->recording);
    }
    hf_table_finish(&table, text);
}

static hf_error *control(hf_invocation *invocation, hf_control_targets *targets)
{
    hf_control_request request = {0};
    bool asks;
    HF_TRY(parse_request(invocation, &request, &asks));
    HF_TRY(find_targets(invocation->operands[0], targets));
    if (asks)
        HF_TRY(ask_all(invocation, targets, &request));

    hf_text text = hf_invocation_text(invocation, HF_STDOUT);
    if (hf_invocation_wants_json(invocation))
        HF_TRY(hf_json_finish(as_json(targets), &invocation->warnings, &text.buffer));
    else
        print_table(targets, &text);
    return hf_invocation_print_text(invocation, HF_STDOUT, &text);
}

static hf_error *run(hf_invocation *invocation)
{
    hf_control_targets targets = {0};
    hf_error *error = control(invocation, &targets);
    hf_vector_deinit(&targets);
    return error;
}

const hf_command hf_command_control = {
    .name = "control",
    .rank = 119,
    .operands = "PID|SOCKET [status | start | stop | mark NAME | snapshot [NAME]]",
    .summary = "start or stop sampling in a running program, or name a moment",
    .description =
        "Speaks to a program that you are recording, and prints its state. PID is the program's, or that of\n"
        "its `holdfast run`, which stands for every process of the run. SOCKET is the path that was given to\n"
        "`run --control`. What was allocated while a program stood by has no allocation site.\n",
    .examples = "holdfast control 4242 start\n"
                "holdfast control 4242 mark after-deploy\n"
                "holdfast control /run/shop/holdfast.sock stop\n",
    .options = {hf_output_options},
    .min_operands = 1,
    .max_operands = 3,
    .run = run,
};
