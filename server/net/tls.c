#include "net/tls.h"

#include <errno.h>
#include <openssl/err.h>
#include <string.h>
#include <unistd.h>

static bool fail_on_file(hit_error *error, const char *flag, const char *file, const char *cause) {
    ERR_clear_error();
    return hit_fail(error, HIT_INVALID, "%s: %s: %s", flag, file, access(file, R_OK) == 0 ? cause : strerror(errno));
}

bool hit_tls_configure(SSL_CTX *context, const char *certificate_file, const char *key_file, hit_error *error) {
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    // With no passphrase to try, OpenSSL would ask for one on the terminal.
    SSL_CTX_set_default_passwd_cb_userdata(context, "");

    if (SSL_CTX_use_PrivateKey_file(context, key_file, SSL_FILETYPE_PEM) != 1)
        return fail_on_file(error, "--tls-key", key_file, "is not a private key in PEM format without a passphrase");
    if (SSL_CTX_use_certificate_chain_file(context, certificate_file) != 1) {
        bool weak = ERR_GET_LIB(ERR_peek_error()) == ERR_LIB_SSL;
        return fail_on_file(error, "--tls-cert", certificate_file,
                            weak ? ERR_reason_error_string(ERR_peek_error()) : "is not a certificate in PEM format");
    }
    return SSL_CTX_check_private_key(context) == 1 ||
           fail_on_file(error, "--tls-key", key_file, "is not the key of the certificate in --tls-cert");
}
