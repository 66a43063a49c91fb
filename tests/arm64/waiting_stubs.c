#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <caml/alloc.h>
#include <caml/signals.h>

/* A socket that gets a byte once there is input. */
static int relay_input(void)
{
    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 1000}, sizeof(struct timeval));
    if (fork() == 0) {
        poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, -1);
        _exit(write(ends[1], "x", 1) != 1);
    }
    return ends[0];
}

value await_input(value by_epoll)
{
    struct epoll_event event = {.events = EPOLLIN};
    int source = Bool_val(by_epoll) ? epoll_create1(0) : relay_input();
    epoll_ctl(source, EPOLL_CTL_ADD, STDIN_FILENO, &event);
    if (write(STDOUT_FILENO, "ready\n", 6) < 0)
        return caml_copy_string("mute");

    caml_enter_blocking_section();
    long count = Bool_val(by_epoll) ? epoll_wait(source, &event, 1, -1) : read(source, &event, 1);
    const char *outcome = count == 1 ? "readable" : errno == EINTR ? "interrupted" : "failed";
    caml_leave_blocking_section();
    return caml_copy_string(outcome);
}
