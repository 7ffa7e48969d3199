cmake_minimum_required(VERSION 3.25)
project(my_plugin LANGUAGES CXX)

find_package(cutune REQUIRED)
cutune_add_plugin(upload_and_scale upload_and_scale.cu)
