# A build from a checkout uses every vector instruction of the CPU that builds it. The alternative,
# `-C target-cpu=native`, would tie all the Rust code to that CPU too, for no gain.
# Packages have the `any-cpu` feature instead, which builds a library for each kind of CPU.
# On macOS, Metal does the work, and one build must serve every Mac.
if(NOT GGML_BACKEND_DL AND NOT CMAKE_CROSSCOMPILING AND NOT APPLE)
  set(GGML_NATIVE ON CACHE BOOL "" FORCE)
endif()

# The bindings always ask for this library, which the engine does not use. It doubles the build.
set(LLAMA_BUILD_COMMON OFF CACHE BOOL "" FORCE)

# The libraries of `any-cpu` find each other in their own folder.
if(GGML_BACKEND_DL AND NOT WIN32 AND NOT APPLE)
  set(CMAKE_INSTALL_RPATH "$ORIGIN" CACHE STRING "" FORCE)
endif()
