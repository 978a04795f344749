/* Makes the named pipe that its argument names, prints "ready", and copies its standard input to the first reader. */

#include <stdio.h>
#include <windows.h>

int main(int count, char **arguments) {
    if (count != 2) return 2;
    HANDLE pipe = CreateNamedPipeA(arguments[1], PIPE_ACCESS_OUTBOUND, PIPE_TYPE_BYTE, 1, 4096, 4096, 0, NULL);
    if (pipe == INVALID_HANDLE_VALUE) return 1;
    puts("ready");
    fflush(stdout);
    ConnectNamedPipe(pipe, NULL);

    char bytes[4096];
    DWORD read, written;
    while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), bytes, sizeof bytes, &read, NULL) && read > 0) {
        if (!WriteFile(pipe, bytes, read, &written, NULL)) return 1;
    }
    FlushFileBuffers(pipe);
    return 0;
}
