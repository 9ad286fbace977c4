# cmake -DQPURIG=PROGRAM -DVERSION=V -DOUTPUT=FILE -P ManPage.cmake: writes the man page from the command's own help.

# help_of(VARIABLE [VERB]): the help, with what troff would take for its own escaped.
function(help_of variable)
    execute_process(COMMAND ${QPURIG} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\\" "\\e" text "${text}")
    string(REPLACE "-" "\\-" text "${text}")
    string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" text "${text}")
    set(${variable} "${text}" PARENT_SCOPE)
endfunction()

help_of(overview)
string(REGEX MATCHALL "\n  [a-z]+ " verbs "${overview}")
string(REGEX MATCH "^Usage: ([^\n]+)\n\n([^\n]+)\n" ignored "${overview}")
set(page ".TH QPURIG 1 \"\" \"qpurig ${VERSION}\"\n.nh\n.ad l\n.SH NAME
qpurig \\- test compute and graphics shaders on the Raspberry Pi's GPU
.SH SYNOPSIS\n${CMAKE_MATCH_1}\n.SH DESCRIPTION\n${CMAKE_MATCH_2}\n.SH VERBS\n")

foreach(verb ${verbs})
    string(STRIP ${verb} verb)
    help_of(text ${verb})
    string(REGEX REPLACE "^Usage: ([^\n]+)" ".B \"\\1\"" text "${text}")
    string(REPLACE "\n\nOptions:" "" text "${text}")
    string(REPLACE "\n\n" "\n.PP\n" text "${text}")
    string(REGEX REPLACE "\n  (\\\\-[^ \n]+( [^ \n]+)*)[ \n] +" "\n.TP\n.B \"\\1\"\n" text "${text}")
    string(APPEND page ".SS ${verb}\n${text}")
endforeach()

string(REGEX MATCH "Exit status: (.*)" ignored "${overview}")
string(APPEND page ".SH EXIT STATUS\n${CMAKE_MATCH_1}.SH ENVIRONMENT
.TP\n.B QPURIG_QEMU_MACHINE\nThe machine on which QEMU boots the Pi 4 image: raspi4b or raspi3b.
.SH FILES\nBelow the prefix of the installation:
.TP\n.I share/qpurig/\nThe images, the built-in suite and the kernels.
.TP\n.I share/doc/qpurig/\nThe manual and the examples.\n")
file(WRITE ${OUTPUT} "${page}")
