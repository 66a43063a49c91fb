#include "os/command/terminal.h"

#include <errno.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <termios.h>
#include <unistd.h>

static struct termios found_modes;
static volatile sig_atomic_t is_taken;
static volatile sig_atomic_t has_keys;
static volatile sig_atomic_t needs_redrawing;
static bool is_wanted;

static void write_text(const char *text, size_t length)
{
    ssize_t written = write(STDOUT_FILENO, text, length);
    (void)written;
}

static void restore(void)
{
    if (!is_taken)
        return;
    is_taken = false;
    write_text(HF_TERMINAL_EXIT, sizeof HF_TERMINAL_EXIT - 1);
    if (has_keys)
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &found_modes);
}

static void on_ending(int number)
{
    restore();
    signal(number, SIG_DFL);
    raise(number);
}

/* The process stops when this returns. It takes the terminal again when it next waits for a key. */
static void on_stop(int number)
{
    int saved_errno = errno;
    on_ending(number);
    errno = saved_errno;
}

static void on_change(int number)
{
    (void)number;
    needs_redrawing = true;
}

/* One that is ignored, as under nohup, stays so. */
static void handle(int number, void (*handler)(int))
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0 || action.sa_handler != SIG_DFL)
        return;
    action = (struct sigaction){.sa_flags = SA_RESTART};
    action.sa_handler = handler;
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

bool hf_terminal_take(void)
{
    static const int endings[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2,
                                  SIGXCPU, SIGXFSZ, SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGTRAP};
    for (size_t index = 0; index < HF_COUNT(endings); index++)
        handle(endings[index], on_ending);
    handle(SIGTSTP, on_stop);
    handle(SIGCONT, on_change);
    handle(SIGWINCH, on_change);

    /* In the background this stops the process, so the modes that are then found are not those of a shell's prompt. */
    tcdrain(STDIN_FILENO);
    has_keys = tcgetattr(STDIN_FILENO, &found_modes) == 0;
    struct termios modes = found_modes;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    is_wanted = true;
    is_taken = true;
    if (has_keys)
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    write_text(HF_TERMINAL_ENTRY, sizeof HF_TERMINAL_ENTRY - 1);
    return has_keys;
}

void hf_terminal_give_back(void)
{
    is_wanted = false;
    restore();
}

unsigned hf_terminal_rows(void)
{
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row ? size.ws_row : 24;
}

/* The poll of macOS does not serve devices. */
static bool await_input(int milliseconds)
{
    fd_set awaited;
    FD_ZERO(&awaited);
    if (has_keys)
        FD_SET(STDIN_FILENO, &awaited);
    struct timeval patience = {milliseconds / 1000, milliseconds % 1000 * 1000};
    return select(STDIN_FILENO + 1, &awaited, NULL, NULL, &patience) > 0;
}

static int read_byte(int milliseconds)
{
    unsigned char byte;
    if (!await_input(milliseconds))
        return HF_KEY_NONE;
    ssize_t length = read(STDIN_FILENO, &byte, 1);
    if (length == 1)
        return byte;
    return length < 0 && (errno == EINTR || errno == EAGAIN) ? HF_KEY_NONE : HF_KEY_HANG_UP;
}

/* A key such as an arrow sends an escape, a bracket or an O, perhaps figures, and a letter, all at once. */
static void skip_sequence(void)
{
    int byte = read_byte(0);
    if (byte != '[' && byte != 'O')
        return;
    do
        byte = read_byte(0);
    while (byte >= ' ' && byte < '@');
}

int hf_terminal_wait_for_key(unsigned milliseconds)
{
    int key = needs_redrawing ? HF_KEY_NONE : read_byte((int)milliseconds);
    if (key == '\033')
        skip_sequence();
    if (is_wanted && !is_taken) {
        hf_terminal_take();
        needs_redrawing = true;
    }
    if (key != HF_KEY_NONE || !needs_redrawing)
        return key;
    needs_redrawing = false;
    return HF_KEY_REDRAW;
}
