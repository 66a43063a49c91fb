/* The externals of the module Holdfast. */
#include "base/memory.h"
#include "ocaml/library_cpu.h"
#include "ocaml/linked_runtime.h"
#include "ocaml/memprof.h"
#include "ocaml/recorder_calls.h"

#ifndef CAML_NAME_SPACE
#define CAML_NAME_SPACE
#endif
#include <caml/mlvalues.h>

enum {
    /* The fields of Holdfast.schedule. */
    SCHEDULE_AT_PEAK,
    SCHEDULE_AT_EXIT,
    SCHEDULE_INTERVAL,
};

CAMLprim value holdfast_ml_initialise(value is_native);
CAMLprim value holdfast_ml_is_recording(value unit);
CAMLprim value holdfast_ml_start(value path, value rate, value schedule, value collect, value timeline);
CAMLprim value holdfast_ml_keep_contents(value keeps);
CAMLprim value holdfast_ml_stop(value unit);
CAMLprim value holdfast_ml_at_exit(value unit);
CAMLprim value holdfast_ml_prepare_cpu(value unit);
CAMLprim value holdfast_ml_start_cpu(value unit);
CAMLprim value holdfast_ml_sample_cpu(value signal);
CAMLprim value holdfast_ml_begin_span(value name);
CAMLprim value holdfast_ml_end_span(value name, value task);
CAMLprim value holdfast_ml_counter(value name, value number);
CAMLprim value holdfast_ml_mark(value name);
CAMLprim value holdfast_ml_snapshot(value name);
CAMLprim value holdfast_ml_on_allocation(value allocation, value in_major_heap);
CAMLprim value holdfast_ml_on_promotion(value id);
CAMLprim value holdfast_ml_on_collection(value id, value from_major_heap);

static const hf_recorder_calls own_calls = HF_OWN_RECORDER_CALLS;
static const hf_recorder_calls *preloaded_calls;

static const hf_recorder_calls *recorder(void)
{
    return preloaded_calls && preloaded_calls->is_on() ? preloaded_calls : &own_calls;
}

value holdfast_ml_initialise(value is_native)
{
    hf_function find_calls = hf_platform_find_function(HF_PRELOADED_CALLS);
    preloaded_calls = find_calls ? ((const hf_recorder_calls *(*)(void))find_calls)() : NULL;
    hf_library_host_init(Bool_val(is_native));
    if (recorder() == &own_calls)
        hf_recorder_start_from_variables();
    return Val_unit;
}

value holdfast_ml_is_recording(value unit)
{
    (void)unit;
    return Val_bool(recorder()->is_on());
}

static void override(hf_recorder_options *options, value rate, value schedule, value collect, value timeline)
{
    if (Is_some(rate))
        options->rate = Double_val(Some_val(rate));
    if (Is_some(collect))
        options->collect = Bool_val(Some_val(collect));
    if (Is_some(timeline))
        options->timeline = Bool_val(Some_val(timeline));
    if (Is_some(schedule)) {
        options->snapshots = (hf_snapshot_schedule){
            .chosen = true,
            .at_peak = Bool_val(Field(Some_val(schedule), SCHEDULE_AT_PEAK)),
            .at_exit = Bool_val(Field(Some_val(schedule), SCHEDULE_AT_EXIT)),
            .interval_ns = (uint64_t)(Double_val(Field(Some_val(schedule), SCHEDULE_INTERVAL)) * 1e9),
        };
    }
}

value holdfast_ml_start(value path, value rate, value schedule, value collect, value timeline)
{
    hf_recorder_options options;
    char *own_path = hf_duplicate(String_val(path), caml_string_length(path));
    hf_error *error = own_path ? hf_recorder_options_from_variables(&options) : &hf_out_of_memory;
    if (!error) {
        override(&options, rate, schedule, collect, timeline);
        error = hf_recorder_options_check_cap(&options);
    }
    if (!error)
        recorder()->start(own_path, &options);
    hf_recorder_refuse(error);
    hf_free(own_path);
    return Val_unit;
}

value holdfast_ml_keep_contents(value keeps)
{
    recorder()->keep_contents(Bool_val(keeps));
    return Val_unit;
}

value holdfast_ml_stop(value unit)
{
    hf_cpu_sampler_stop();
    recorder()->stop();
    return unit;
}

value holdfast_ml_at_exit(value unit)
{
    hf_cpu_sampler_stop();
    hf_recorder_at_exit();
    return unit;
}

value holdfast_ml_prepare_cpu(value unit)
{
    (void)unit;
    return Val_bool(hf_recorder_is_on() && hf_cpu_sampler_prepare());
}

value holdfast_ml_start_cpu(value unit)
{
    hf_cpu_sampler_start();
    return unit;
}

value holdfast_ml_sample_cpu(value signal)
{
    (void)signal;
    hf_cpu_sampler_take();
    return Val_unit;
}

static hf_program_event named_event(hf_timeline_kind kind, value name, uint64_t task)
{
    return (hf_program_event){kind, task, HF_NO_TASK, {String_val(name), caml_string_length(name)}};
}

/* Returns the span's task, which is -1 for HF_NO_TASK. */
value holdfast_ml_begin_span(value name)
{
    hf_program_event event = named_event(HF_TIMELINE_BEGIN, name, hf_timeline_running_task());
    recorder()->emit(&event);
    return Val_long(event.task);
}

value holdfast_ml_end_span(value name, value task)
{
    hf_program_event event = named_event(HF_TIMELINE_END, name, (uint64_t)Long_val(task));
    recorder()->emit(&event);
    return Val_unit;
}

value holdfast_ml_counter(value name, value number)
{
    hf_program_event event = named_event(HF_TIMELINE_COUNTER, name, hf_timeline_running_task());
    event.value = (double)Long_val(number);
    recorder()->emit(&event);
    return Val_unit;
}

/* The collector may move the string. */
static value call_with_name(void (*function)(hf_slice name), value name)
{
    char copy[HF_MAX_NAME_BYTES];
    size_t length = HF_MIN(caml_string_length(name), sizeof copy);
    memcpy(copy, String_val(name), length);
    function((hf_slice){copy, length});
    return Val_unit;
}

value holdfast_ml_mark(value name)
{
    return call_with_name(recorder()->mark, name);
}

value holdfast_ml_snapshot(value name)
{
    return call_with_name(recorder()->snapshot, name);
}

value holdfast_ml_on_allocation(value allocation, value in_major_heap)
{
    return Val_long(hf_memprof_on_allocation(allocation, Bool_val(in_major_heap)));
}

value holdfast_ml_on_promotion(value id)
{
    return Val_long(hf_memprof_on_promotion(Unsigned_long_val(id)));
}

value holdfast_ml_on_collection(value id, value from_major_heap)
{
    hf_memprof_on_collection(Unsigned_long_val(id), Bool_val(from_major_heap));
    return Val_unit;
}
