# Joins page.html, the style sheets and `scripts` into the C++ file `output`. Run in this directory.
cmake_minimum_required(VERSION 4.4)

function(join_files result)
  set(text "")
  foreach(path IN LISTS ARGN)
    file(READ ${path} contents)
    string(APPEND text "\n${contents}")
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# A Content-Security-Policy wants a hash in base 64, and CMake has only hexadecimal.
function(policy_hash result text)
  set(alphabet ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  string(SHA256 hex "${text}")
  set(encoded "")
  foreach(place RANGE 42)
    math(EXPR start "${place} / 2 * 3")
    string(SUBSTRING "${hex}00" ${start} 3 twelve_bits)
    math(EXPR six_bits "(0x${twelve_bits} >> (6 - ${place} % 2 * 6)) & 63")
    string(SUBSTRING ${alphabet} ${six_bits} 1 digit)
    string(APPEND encoded ${digit})
  endforeach()
  set(${result} "sha256-${encoded}=" PARENT_SCOPE)
endfunction()

join_files(style page.css charts.css)
join_files(script ${scripts})
string(PREPEND script "'use strict';")
policy_hash(style_hash "${style}")
policy_hash(script_hash "${script}")

# The report's place ends one string literal and starts the next.
set(report ")page\";\n}\nstd::string_view cutune::page_after_report() {\n  return R\"page(")
file(READ page.html page)
string(CONFIGURE "${page}" page @ONLY)
file(WRITE ${output} "#include \"report/page/page.h\"
#pragma GCC diagnostic ignored \"-Woverlength-strings\"
std::string_view cutune::page_before_report() {\n  return R\"page(${page})page\";\n}\n")
