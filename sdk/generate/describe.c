// Prints the rules' interface as JSON, from the simulation's own tables.
#include <cJSON.h>
#include <stdio.h>

#include "sim/rules/calls.h"
#include "sim/state/record.h"

static cJSON *add_object(cJSON *list, const char *name)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(list, object);
    cJSON_AddStringToObject(object, "name", name);
    return object;
}

static void add_call(cJSON *list, const rules_call *call)
{
    cJSON *object = add_object(list, call->name);
    cJSON_AddStringToObject(object, "result", call->result);
    cJSON_AddStringToObject(object, "parameters", call->parameters);
    cJSON_AddNumberToObject(object, "fuel", call->fuel);
    cJSON_AddStringToObject(object, "help", call->help);
    cJSON *hooks = cJSON_AddArrayToObject(object, "hooks");
    for (hook_id hook = 0; hook < HOOK_COUNT; hook++)
        if (call->hooks >> hook & 1)
            cJSON_AddItemToArray(hooks, cJSON_CreateString(rules_hooks[hook].name));
}

static void add_record(cJSON *list, const orr_record *record, const char *name);

static void add_field(cJSON *list, const orr_field *field, const char *name)
{
    cJSON *object = add_object(list, name);
    cJSON_AddStringToObject(object, "type",
                            field->type == ORR_F64    ? "number"
                            : field->type == ORR_BOOL ? "bool"
                                                      : "int");
    cJSON_AddBoolToObject(object, "unsigned", field->type == ORR_U32);
    cJSON_AddNumberToObject(object, "count", field->count);
    cJSON_AddNumberToObject(object, "offset", field->offset);
    cJSON_AddStringToObject(object, "help", field->help ? field->help : "");
    if (field->record)
        add_record(cJSON_AddArrayToObject(object, "record"), field->record, field->record->name);
}

static void add_record(cJSON *list, const orr_record *record, const char *name)
{
    cJSON *object = add_object(list, name);
    cJSON_AddNumberToObject(object, "size", record->size);
    cJSON *fields = cJSON_AddArrayToObject(object, "fields");
    for (uint32_t i = 0; i < record->field_count; i++)
        add_field(fields, &record->fields[i], record->fields[i].name);
}

static void add_command(cJSON *list, const orr_command_info *info)
{
    cJSON *object = add_object(list, info->name), *fields = cJSON_AddArrayToObject(object, "fields");
    for (const orr_argument *argument = info->arguments; argument->key; argument++) {
        bool is_new = argument->form == ORR_ARGUMENT_NEW_ENTITY;
        if (argument->field.count > 0)
            add_field(fields, &argument->field, is_new ? argument->field.name : argument->key);
        for (uint32_t i = 0; is_new && i < NEW_ENTITY_FIELD_COUNT; i++)
            add_field(fields, &new_entity_fields[i], new_entity_fields[i].name);
    }
}

int main(void)
{
    cJSON *root = cJSON_CreateObject();
    cJSON_AddStringToObject(root, "name", INTERFACE_NAME);
    cJSON *hooks = cJSON_AddArrayToObject(root, "hooks"), *calls = cJSON_AddArrayToObject(root, "calls");
    cJSON *records = cJSON_AddArrayToObject(root, "records"),
          *commands = cJSON_AddArrayToObject(root, "commands");
    for (hook_id hook = 0; hook < HOOK_COUNT; hook++)
        add_call(hooks, &rules_hooks[hook]);
    for (const rules_call *const *group = call_groups; *group; group++)
        for (const rules_call *call = *group; call->name; call++)
            add_call(calls, call);
    for (const orr_record *const *record = rules_records; *record; record++)
        add_record(records, *record, (*record)->name);
    for (uint32_t type = 0; orr_describe_command(type); type++)
        add_command(commands, orr_describe_command(type));
    char *text = cJSON_Print(root);
    int status = !text || puts(text) == EOF;
    cJSON_free(text);
    cJSON_Delete(root);
    return status;
}
