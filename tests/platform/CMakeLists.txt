ikbench_unit_tests(platform
  SOURCES memory_budget_test.cpp pci_tree_test.cpp pcie_link_test.cpp
          shared_library_test.cpp system_files_test.cpp topology_test.cpp volume_test.cpp
          driver_events_test.cpp host_test.cpp zfs_test.cpp
  USES platform)
target_link_libraries(platform_tests PRIVATE GTest::gmock)

# Our declarations of each vendor's API are checked against its header, where that is installed.
function(ikbench_check_declarations vendor header)
  find_path(IKBENCH_${vendor}_HEADERS ${header} HINTS ${ARGN})
  if(IKBENCH_${vendor}_HEADERS)
    string(TOLOWER ${vendor}_api_test.cpp source)
    target_sources(platform_tests PRIVATE ${source})
    target_include_directories(platform_tests SYSTEM PRIVATE ${IKBENCH_${vendor}_HEADERS})
  else()
    message(STATUS "No ${header}: our ${vendor} declarations will not be checked against it")
  endif()
endfunction()

ikbench_check_declarations(CUDA cudaTypedefs.h $ENV{CUDA_HOME}/include /usr/local/cuda/include)
ikbench_check_declarations(NVML nvml.h $ENV{IKBENCH_NVML_INCLUDE} /usr/local/cuda/include)
ikbench_check_declarations(HIP hip/hip_runtime_api.h /opt/rocm/include)
ikbench_check_declarations(HIPRTC hip/hiprtc.h /opt/rocm/include)
ikbench_check_declarations(OPENCL CL/cl.h)
ikbench_check_declarations(CUBLAS cublasLt.h $ENV{CUDA_HOME}/include /usr/local/cuda/include)
ikbench_check_declarations(LEVEL_ZERO level_zero/ze_api.h)
# CUDA's and HIP's headers define the same vector types.
set_source_files_properties(cublas_api_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# nccl.h includes four of the CUDA toolkit's headers, but takes only the type of a stream from them.
# These stand in for them, so that the check needs no toolkit.
find_path(IKBENCH_NCCL_HEADERS nccl.h
  HINTS $ENV{IKBENCH_NCCL_INCLUDE} $ENV{CUDA_HOME}/include /usr/local/cuda/include)
if(IKBENCH_NCCL_HEADERS)
  set(stand_ins ${CMAKE_CURRENT_BINARY_DIR}/cuda_stand_ins)
  file(CONFIGURE OUTPUT ${stand_ins}/cuda_runtime.h
       CONTENT "#include <stddef.h>\n#define CUDART_VERSION 12000\ntypedef struct CUstream_st* cudaStream_t;\n")
  # Some releases of NCCL offer a type only if its header defines this.
  foreach(type fp16 bf16 fp8)
    string(TOUPPER ${type} name)
    file(CONFIGURE OUTPUT ${stand_ins}/cuda_${type}.h CONTENT "#define __CUDA_${name}_TYPES_EXIST__\n")
  endforeach()
  add_library(nccl_declarations OBJECT nccl_api_test.cpp)
  target_link_libraries(nccl_declarations PRIVATE ikbench_platform)
  target_include_directories(nccl_declarations SYSTEM PRIVATE ${stand_ins} ${IKBENCH_NCCL_HEADERS})
  ikbench_warnings(nccl_declarations)
elseif(DEFINED ENV{IKBENCH_NCCL_INCLUDE} AND NOT CMAKE_CROSSCOMPILING) # That looks only in its sysroot.
  message(FATAL_ERROR "There is no nccl.h in IKBENCH_NCCL_INCLUDE, $ENV{IKBENCH_NCCL_INCLUDE}")
else()
  message(STATUS "No nccl.h: our NCCL declarations will not be checked against it")
endif()

if(IKBENCH_CUDA_HEADERS)
  set_source_files_properties(cuda_api_test.cpp PROPERTIES COMPILE_DEFINITIONS
    CUDA_STUB="${IKBENCH_CUDA_HEADERS}/../lib64/stubs/libcuda.so")
endif()
