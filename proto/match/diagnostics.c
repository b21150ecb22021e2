#include "proto/match/diagnostics.h"

#include <stdio.h>

bool describe_diagnostic(const orr_event *event, char text[DIAGNOSTIC_BYTES])
{
    if (event->type != ORR_EVENT_PRINT && event->type != ORR_EVENT_TRAP)
        return false;
    const double numbers[] = {event->vector.x, event->vector.y, event->vector.z};
    int size = snprintf(text, DIAGNOSTIC_BYTES, "%.4096s", event->text ? event->text : "");
    for (int i = 0; i < 3 && i < event->amount; i++)
        size +=
            snprintf(text + size, DIAGNOSTIC_BYTES - (size_t)size, "%s%.15g", size ? " " : "", numbers[i]);
    make_printable(text);
    return true;
}
