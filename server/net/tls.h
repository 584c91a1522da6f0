#pragma once

#include "protocol/error.h"

#include <openssl/ssl.h>

// Gives `context` a certificate chain and its key, from PEM files. An error names the flag, the file and the cause.
bool hit_tls_configure(SSL_CTX *context, const char *certificate_file, const char *key_file, hit_error *error);
