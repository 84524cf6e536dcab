/* Preloaded into a writer, SQLite included. In place of each sync, it names the file on standard output
   and waits for a byte on standard input. With a "k", the process dies before the sync. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

int fsync(int descriptor) {
    struct stat status;
    char answer;
    if (fstat(descriptor, &status)) return -1;
    dprintf(1, "{\"sync\": %llu}\n", (unsigned long long)status.st_ino);
    if (read(0, &answer, 1) != 1 || answer == 'k') _exit(9);
    return 0;
}

int fdatasync(int descriptor) { return fsync(descriptor); }
