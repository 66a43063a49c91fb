/* Events of a timeline: what promises, fibers, threads, domains and the GC did, in any language.
 *
 * A lane runs one thing at a time: a domain, a capability, a system thread. A task is drawn as a line: a promise, a
 * fiber, a green thread. Task numbers are the input's own, and unique within a process; a task can appear without
 * having been created. Texts are in the profile's `code.names`. */
#ifndef HF_MODEL_TIMELINE_H
#define HF_MODEL_TIMELINE_H

#include "model/code.h"

#define HF_NO_TASK UINT64_MAX

/* The numbers of both enumerations are stored in recordings. */
typedef enum {
    HF_TIMELINE_CREATE,        /* `task` creates `other`, of the kind `name`, at `location` */
    HF_TIMELINE_CREATE_OBJECT, /* likewise for what is waited on but is no task: a switch, a mutex, Eio's promise */
    HF_TIMELINE_SWITCH,        /* `task` runs on the lane from now on; none does if it is HF_NO_TASK */
    HF_TIMELINE_WAIT,          /* `task` waits for `other`, which is pending, or for the reason `name` */
    HF_TIMELINE_READ,          /* `task` takes the result of `other` */
    HF_TIMELINE_RESOLVE,       /* `task` resolves `other`; a fiber that ends resolves itself */
    HF_TIMELINE_FAIL,          /* `task` fails `other` with the exception `name` */
    HF_TIMELINE_CANCEL,        /* `task` cancels `other`, which counts as failed */
    HF_TIMELINE_MERGE,         /* `task` ends by becoming `other` */
    HF_TIMELINE_SIGNAL,        /* `task` wakes `other` without resolving it */
    HF_TIMELINE_LABEL,         /* `task` is called `name` */
    HF_TIMELINE_NOTE,          /* `name` happens, in `task` or else on the lane */
    HF_TIMELINE_BEGIN,         /* a span of kind `span` called `name` opens, in `task` or else on the lane */
    HF_TIMELINE_END,           /* the innermost such span closes; without a `name`, the innermost of that kind */
    HF_TIMELINE_SPAN,          /* a whole span that began `duration` ago */
    HF_TIMELINE_COUNTER,       /* the counter `name` has `value` */
    HF_TIMELINE_LOST,          /* some of the lane's events before this one are missing */
    HF_TIMELINE_OTHER,         /* a record of the input that says nothing to draw */
    HF_TIMELINE_KIND_COUNT,
} hf_timeline_kind;

typedef enum {
    HF_SPAN_USER,
    HF_SPAN_SLEEP,    /* the lane has nothing to run */
    HF_SPAN_GC_PAUSE, /* the program stands still for the GC; the outermost one is a pause */
    HF_SPAN_GC_PHASE, /* a part of the GC's work, or a request for it */
    HF_SPAN_KIND_COUNT,
} hf_span_kind;

typedef struct hf_timeline_event {
    uint64_t time;
    hf_timeline_kind kind;
    uint32_t process;
    uint32_t lane;
    uint64_t task;
    uint64_t other;
    hf_string_id name;
    hf_location_id location;
    hf_span_kind span;
    uint64_t duration;
    double value;
    bool of_runtime; /* a counter of the runtime's, which each lane has for itself */
    bool implied;    /* follows from a record that was already delivered, so it is not counted as an event */
} hf_timeline_event;

/* The label of a task that counts as failed if it is never resolved. */
#define HF_LABEL_SHOULD_RESOLVE "__should_resolve"

/* The spans in which the recorder holds the program up have names that start so. */
#define HF_OWN_SPAN_PREFIX "holdfast: "

enum {
    HF_MAX_LANES = 1 << 16
};

#endif
