#pragma once

#include <stddef.h>

// The struct of which `pointer` is that member.
#define HIT_CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
