/* The sampler's back end that writes a memtrace trace, and the primitives of memtrace.ml.
 *
 * The platform's lock guards `trace`. Times come from the monotonic clock, counted on from the wall clock at the start,
 * so they never go backwards. A forked child drops its copy of the trace without writing. */
#include "memtrace/writer.h"
#include "ocaml/host.h"
#include "ocaml/memprof.h"
#include "ocaml/random_streams.h"
#include "recording/notice.h"
#include "recording/output.h"

/* Last, because they define macros named like fields in host.h. */
#ifndef CAML_NAME_SPACE
#define CAML_NAME_SPACE
#endif
#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/mlvalues.h>

enum {
    FLUSH_MILLISECONDS = 500
};

static struct {
    hf_memtrace_writer *writer; /* NULL unless tracing */
    hf_output output;
    intnat number;
    uint64_t first_id;     /* the sampler's id of the trace's first block */
    uint64_t clock_offset; /* of the wall clock from the monotonic one */
    bool has_ticker;
} trace;

static uint64_t now(void)
{
    return (hf_monotonic_ns() + trace.clock_offset) / 1000;
}

static void on_allocation(uint64_t id, const hf_sampled_block *block)
{
    if (trace.writer)
        trace.first_id = id - hf_memtrace_writer_allocation(trace.writer, now(), block);
}

static void on_promotion(uint64_t id)
{
    if (trace.writer)
        hf_memtrace_writer_promotion(trace.writer, now(), id - trace.first_id);
}

static void on_collection(uint64_t id, bool from_major_heap)
{
    (void)from_major_heap;
    if (trace.writer)
        hf_memtrace_writer_collection(trace.writer, now(), id - trace.first_id);
}

static void drop_trace(void)
{
    hf_memtrace_writer_destroy(trace.writer);
    trace.writer = NULL;
    hf_output_close(&trace.output);
}

static void finish_trace(void)
{
    hf_platform_lock();
    if (trace.writer) {
        hf_memtrace_writer_flush(trace.writer);
        if (hf_memtrace_writer_failed(trace.writer) && !trace.output.failed)
            hf_notice("memory ran out while tracing; the rest of this run is missing from %s",
                      hf_output_path(&trace.output));
    }
    drop_trace();
    hf_platform_unlock();
}

static void on_eviction(void)
{
    if (trace.writer)
        hf_notice("the program started another Gc.Memprof profile, so %s ends here; use one profiler at a time",
                  hf_output_path(&trace.output));
    finish_trace();
}

static const hf_memprof_backend backend = {
    .allocation = on_allocation,
    .promotion = on_promotion,
    .collection = on_collection,
    .evicted = on_eviction,
};

static void on_tick(void)
{
    hf_platform_lock();
    if (trace.writer)
        hf_memtrace_writer_flush(trace.writer);
    hf_platform_unlock();
}

static void in_forked_child(void)
{
    drop_trace();
    trace.has_ticker = false;
}

static bool append_packet(void *output, const uint8_t *packet, size_t length)
{
    return hf_output_append(output, packet, (uint32_t)length);
}

static hf_error *open_trace(const char *path, hf_process_description process)
{
    HF_TRY(hf_output_set_aside(path));
    HF_TRY(hf_output_open(&trace.output, path));

    trace.clock_offset = process.unix_ns - hf_monotonic_ns();
    trace.writer =
        hf_memtrace_writer_create((hf_memtrace_output){append_packet, &trace.output}, hf_host.resolver, &process);
    if (!trace.writer) {
        drop_trace();
        return &hf_out_of_memory;
    }

    trace.number++;
    if (!trace.has_ticker)
        trace.has_ticker = hf_platform_start_ticker(on_tick, FLUSH_MILLISECONDS);
    return NULL;
}

static void raise_invalid_argument(hf_error *error)
{
    value message = caml_alloc_sprintf("Memtrace: %s", error->message);
    hf_error_destroy(error);
    caml_invalid_argument_value(message);
}

CAMLprim value holdfast_memtrace_active(value unit);
CAMLprim value holdfast_memtrace_start(value filename, value rate, value context, value gc_settings);
CAMLprim value holdfast_memtrace_stop(value unit);
CAMLprim value holdfast_memtrace_forget_request(value unit);
CAMLprim value holdfast_memtrace_external_alloc(value stack, value words, value samples);
CAMLprim value holdfast_memtrace_external_free(value token);
CAMLprim value holdfast_memtrace_external_seed(value unit);

CAMLprim value holdfast_memtrace_active(value unit)
{
    (void)unit;
    hf_platform_lock();
    intnat number = trace.writer ? trace.number : 0;
    hf_platform_unlock();
    return Val_long(number);
}

CAMLprim value holdfast_memtrace_start(value filename, value rate, value context, value gc_settings)
{
    if (!caml_string_is_c_safe(filename))
        caml_invalid_argument("Memtrace: the file's name has a NUL in it");

    hf_platform_on_fork(in_forked_child);
    hf_platform_lock();
    hf_process_description process = hf_describe_own_process();
    process.sample_rate = Double_val(rate);
    process.context = String_val(context);
    process.gc_settings = String_val(gc_settings);
    hf_error *error = open_trace(String_val(filename), process);
    hf_platform_unlock();
    if (error)
        raise_invalid_argument(error);

    const char *obstacle = hf_memprof_start(process.sample_rate, &backend);
    if (obstacle) {
        hf_notice("%s", obstacle);
        finish_trace();
    }
    return Val_long(trace.number);
}

CAMLprim value holdfast_memtrace_stop(value unit)
{
    (void)unit;
    hf_memprof_stop(&backend);
    finish_trace();
    return Val_unit;
}

CAMLprim value holdfast_memtrace_forget_request(value unit)
{
    (void)unit;
    hf_environment_set("MEMTRACE", "");
    return Val_unit;
}

CAMLprim value holdfast_memtrace_external_alloc(value stack, value words, value samples)
{
    if (holdfast_memtrace_active(Val_unit) == Val_long(0))
        return Val_long(0);
    return Val_long(hf_memprof_on_external(stack, (uint64_t)Long_val(words), (uint64_t)Long_val(samples)));
}

CAMLprim value holdfast_memtrace_external_free(value token)
{
    hf_memprof_on_collection((uint64_t)Long_val(token), true);
    return Val_unit;
}

CAMLprim value holdfast_memtrace_external_seed(value unit)
{
    (void)unit;
    return Val_long((intnat)hf_random_streams_spare_seed());
}
