/* A trait is one figure or ability of a device that a profile can hold. Each is stated here once, for the
 * reader of reports and for the answers to queries. Define TRAIT and include this file.
 *
 * The columns are the trait's name; its kind (see profiles.h); the query of clGetDeviceInfo that answers it;
 * the bit that stands for it in that answer, or its position in a list of numbers; its label in what clinfo
 * prints, with its position there; its label in what AMD's clinfo prints; and the word that means "yes". */

/* clang-format off */
TRAIT(IS_GPU, BIT, TYPE, CL_DEVICE_TYPE_GPU, "Device Type", 0, "", "GPU")
TRAIT(VERSION, VERSION, VERSION, 0, "Device Version", 0, "Version:", "")
TRAIT(LANGUAGE, VERSION, OPENCL_C_VERSION, 0, "Device OpenCL C Version", 0, "", "")
TRAIT(GROUP, LIMIT, MAX_WORK_GROUP_SIZE, 0, "Max work group size", 0, "", "")
TRAIT(GROUP_X, LIMIT, MAX_WORK_ITEM_SIZES, 0, "Max work item sizes", 0, "Max work items[0]", "")
TRAIT(GROUP_Y, LIMIT, MAX_WORK_ITEM_SIZES, 1, "Max work item sizes", 1, "Max work items[1]", "")
TRAIT(GROUP_Z, LIMIT, MAX_WORK_ITEM_SIZES, 2, "Max work item sizes", 2, "Max work items[2]", "")
TRAIT(SUB_GROUPS, LIMIT, MAX_NUM_SUB_GROUPS, 0, "Max sub-groups per work group", 0, "", "")
TRAIT(GLOBAL_MEMORY, LIMIT, GLOBAL_MEM_SIZE, 0, "Global memory size", 0, "", "")
TRAIT(ALLOCATION, LIMIT, MAX_MEM_ALLOC_SIZE, 0, "Max memory allocation", 0, "", "")
TRAIT(LOCAL_MEMORY, LIMIT, LOCAL_MEM_SIZE, 0, "Local memory size", 0, "", "")
TRAIT(CONSTANT_MEMORY, LIMIT, MAX_CONSTANT_BUFFER_SIZE, 0, "Max constant buffer size", 0, "Constant buffer size", "")
TRAIT(CONSTANT_ARGUMENTS, LIMIT, MAX_CONSTANT_ARGS, 0, "Max number of constant args", 0, "", "")
TRAIT(ARGUMENT_BYTES, LIMIT, MAX_PARAMETER_SIZE, 0, "Max size of kernel argument", 0, "", "")
TRAIT(ALIGNMENT, ALIGNMENT, MEM_BASE_ADDR_ALIGN, 0, "Alignment of base address", 0, "Alignment (bits) of base address", "")
TRAIT(SHARES_MEMORY, ABILITY, HOST_UNIFIED_MEMORY, 0, "Unified memory for Host and Device", 0, "", "")
TRAIT(FP64, ABILITY, DOUBLE_FP_CONFIG, 0, "Double-precision Floating-point support", 0, "", "CL_FP_")
TRAIT(FP16, ABILITY, HALF_FP_CONFIG, 0, "Half-precision Floating-point support", 0, "", "CL_FP_")
TRAIT(IMAGES, ABILITY, IMAGE_SUPPORT, 0, "Image support", 0, "", "")
TRAIT(SAMPLERS, LIMIT, MAX_SAMPLERS, 0, "Max number of samplers per kernel", 0, "Max samplers within kernel", "")
TRAIT(IMAGE_OF_BUFFER, LIMIT, IMAGE_MAX_BUFFER_SIZE, 0, "Max size for 1D images from buffer", 0, "", "")
TRAIT(IMAGE_ARRAY, LIMIT, IMAGE_MAX_ARRAY_SIZE, 0, "Max 1D or 2D image array size", 0, "", "")
TRAIT(WIDTH_2D, LIMIT, IMAGE2D_MAX_WIDTH, 0, "Max 2D image size", 0, "Max image 2D width", "")
TRAIT(HEIGHT_2D, LIMIT, IMAGE2D_MAX_HEIGHT, 0, "Max 2D image size", 1, "Max image 2D height", "")
TRAIT(WIDTH_3D, LIMIT, IMAGE3D_MAX_WIDTH, 0, "Max 3D image size", 0, "Max image 3D width", "")
TRAIT(HEIGHT_3D, LIMIT, IMAGE3D_MAX_HEIGHT, 0, "Max 3D image size", 1, "Max image 3D height", "")
TRAIT(DEPTH_3D, LIMIT, IMAGE3D_MAX_DEPTH, 0, "Max 3D image size", 2, "Max image 3D depth", "")
TRAIT(READ_IMAGES, LIMIT, MAX_READ_IMAGE_ARGS, 0, "Max number of read image args", 0, "Max number of images read arguments", "")
TRAIT(WRITE_IMAGES, LIMIT, MAX_WRITE_IMAGE_ARGS, 0, "Max number of write image args", 0, "Max number of images write arguments", "")
TRAIT(READ_WRITE_IMAGES, LIMIT, MAX_READ_WRITE_IMAGE_ARGS, 0, "Max number of read/write image args", 0, "", "")
TRAIT(SVM, BIT, SVM_CAPABILITIES, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, "Coarse-grained buffer sharing", 0, "Coarse grain buffer", "COARSE")
TRAIT(SVM_FINE, BIT, SVM_CAPABILITIES, CL_DEVICE_SVM_FINE_GRAIN_BUFFER, "Fine-grained buffer sharing", 0, "Fine grain buffer", "FINE_GRAIN_BUFFER")
TRAIT(SVM_SYSTEM, BIT, SVM_CAPABILITIES, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM, "Fine-grained system sharing", 0, "Fine grain system", "FINE_GRAIN_SYSTEM")
TRAIT(SVM_ATOMICS, BIT, SVM_CAPABILITIES, CL_DEVICE_SVM_ATOMICS, "Atomics", 0, "", "ATOMICS")
TRAIT(OUT_OF_ORDER, BIT, QUEUE_ON_HOST_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, "Out-of-order execution", 0, "Out-of-Order:", "OUT_OF_ORDER")
TRAIT(NATIVE_KERNELS, BIT, EXECUTION_CAPABILITIES, CL_EXEC_NATIVE_KERNEL, "Run native kernels", 0, "Execute native function", "NATIVE")
TRAIT(PIPES, ABILITY, PIPE_SUPPORT, 0, "Pipe support", 0, "", "")
TRAIT(GENERIC_POINTERS, ABILITY, GENERIC_ADDRESS_SPACE_SUPPORT, 0, "Generic address space support", 0, "", "")
TRAIT(UNEVEN_GROUPS, ABILITY, NON_UNIFORM_WORK_GROUP_SUPPORT, 0, "Non-uniform work-groups", 0, "", "")
TRAIT(GROUP_FUNCTIONS, ABILITY, WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, 0, "Work-group collective functions", 0, "", "")
TRAIT(SPIRV, ABILITY, IL_VERSION, 0, "IL version", 0, "", "SPIR")
/* clang-format on */

#undef TRAIT
