/* POSIX has no way for a process to learn what it runs, but a language's runtime knows. */
#ifndef HF_OS_POSIX_IDENTITY_H
#define HF_OS_POSIX_IDENTITY_H

/* hf_own_identity gives these where the system says nothing. They are copied. */
void hf_offer_identity(const char *executable, const char *command_line);

#endif
