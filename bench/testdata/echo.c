// A program that starts as quickly as any can, once linked statically.
#include <stdio.h>

int main(int argc, char **argv) { return argc != 3 || printf("%s %s\n", argv[1], argv[2]) < 0; }
