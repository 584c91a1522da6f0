// Every tolerance of the geometry, in metres.
#pragma once

// Things this close touch, so that rounding opens no crack between them. Distances are to the true surface.
#define HIT_SKIN 1e-6

// A ray that starts this close to a surface starts on it. It allows for a client that sends float32.
#define HIT_ON_SURFACE 1e-5

// The protocol's millimetre: how far a sliding ball may sink, and how near its end a sight line may be crossed.
#define HIT_SLACK 1e-3
