#include "discover/trust.h"

#include "base/keep.h"
#include "config/settings.h"

const char *trust_objection(const char *path, const char *anchor)
{
    struct text fault;
    text_init(&fault);
    if (!anchor || settings_allow(ALLOW_UNTRUSTED) || os_is_trusted(path, anchor, &fault))
        return NULL;
    text_add(&fault, ", and nobody named it; to use it, make it root's or yours alone");
    if (!os_is_privileged())
        text_add(&fault, ", name it in OCL_ICD_VENDORS, or set OCL_ICD_ALLOW=untrusted");
    return keep_text(&fault);
}
