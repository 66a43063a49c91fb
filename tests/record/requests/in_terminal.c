/* Runs a command in the foreground of a new terminal, whose keys are our input and whose screen is our output. It exits
 * with the status that a shell would report. */
#define _XOPEN_SOURCE 700

#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static bool relay(int from, int to)
{
    char bytes[4096];
    ssize_t length = read(from, bytes, sizeof bytes);
    return length > 0 && write(to, bytes, (size_t)length) == length;
}

int main(int count, char **arguments)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    if (count < 2 || terminal < 0 || grantpt(terminal) != 0 || unlockpt(terminal) != 0)
        return EXIT_FAILURE;

    /* A terminal that nobody has open reads as closed, so it is held from before the fork. */
    const char *path = ptsname(terminal);
    int held = open(path, O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (fork() == 0) {
        setsid();
        int controlling = open(path, O_RDWR | O_CLOEXEC);
        for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
            dup2(controlling, stream);
        close(terminal);
        execvp(arguments[1], arguments + 1);
        _exit(EXIT_FAILURE);
    }
    close(held);

    struct pollfd ends[] = {{.fd = terminal, .events = POLLIN}, {.fd = STDIN_FILENO, .events = POLLIN}};
    while (poll(ends, 2, -1) > 0 && (!ends[0].revents || relay(terminal, STDOUT_FILENO))) {
        if (ends[1].revents && !relay(STDIN_FILENO, terminal))
            ends[1].fd = -1;
    }
    int status = 0;
    wait(&status);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
