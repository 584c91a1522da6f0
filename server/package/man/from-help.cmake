# Writes the man page OUTPUT from TEMPLATE, in which @title@ and @help@ stand for what PROGRAM says of itself.
# Its --help must be lines of usage, a blank line, and then paragraphs and indented lists of flags or commands.
cmake_minimum_required(VERSION 3.20)
get_filename_component(name ${PROGRAM} NAME)
execute_process(COMMAND ${PROGRAM} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)

string(REPLACE "\\" "\\e" text "${text}")
string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" text "${text}")
string(FIND "${text}" "\n\n" gap)
string(SUBSTRING "${text}" 0 ${gap} usage)
string(SUBSTRING "${text}" ${gap} -1 body)

string(REGEX REPLACE "\n(usage:)? +${name} " "\n.HP\n.B ${name}\n" usage "\n${usage}")
string(REGEX REPLACE "   +" "\n.br\n" usage "${usage}")

set(flag "-[-a-z0-9]+")
string(REGEX REPLACE "\n +(${flag}(, ${flag})?) ([A-Z][^ \n]*) +" "\n.TP\n.BI \"\\1 \" \\3\n" body "${body}")
string(REGEX REPLACE "\n +(${flag}(, ${flag})?|[a-z]+) *" "\n.TP\n.B \\1\n" body "${body}")
string(REGEX REPLACE "\n\n+\\." "\n." body "${body}")
string(REGEX REPLACE "\n\n+" "\n.PP\n" body "${body}")
string(REGEX REPLACE "^\n\\.PP" "" body "${body}")

string(REPLACE "-" "\\-" help ".SH SYNOPSIS${usage}\n.SH DESCRIPTION${body}")
string(REGEX REPLACE "\n(\\.PP\n)?$" "" help "${help}")
string(TOUPPER ${name} heading)
string(TIMESTAMP date "%Y-%m-%d" UTC)
# A flag must not be hyphenated, nor a line of usage stretched.
set(title ".TH ${heading} 1 ${date} \"hitd ${VERSION}\"\n.nh\n.ad l")
file(READ ${TEMPLATE} page)
string(CONFIGURE "${page}" page @ONLY)
file(WRITE ${OUTPUT} "${page}")
