# Writes the PTX file `input` as the C++ file `output`.
cmake_minimum_required(VERSION 4.4)

file(READ ${input} ptx)
file(WRITE ${output} "#include \"device/api/access_checker_ptx.h\"
#pragma GCC diagnostic ignored \"-Woverlength-strings\"
std::string_view cutune::device::get_access_checker_ptx() {\n  return R\"ptx(${ptx})ptx\";\n}\n")
