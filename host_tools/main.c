#include "host_tools/verbs/command.h"

int main(int count, char **arguments)
{
    return (int)command_main(count, arguments);
}
