#include "world/simd.h"
