/* The extension functions that the tools know and that no dispatch table holds: a program gets them only by
 * their names. The loader passes them by. The order of the rows does not matter.
 *
 * Define API_FUNCTION as for functions.h, whose macros the rows use, and include this file. Or define
 * API_EXTENSION(id, name, signatures, twin, implied, meaning, style, made, type, ...) for these columns too:
 *
 *   id          names the row in C, as in SLOT_id. It is the function's name, unless that has two signatures
 *   signatures  which versions of the extension have this signature (enum api_signatures)
 *   twin        the core function that does the same, or else its own id. Parameters that the two share have
 *               the twin's names, so that code written for the one serves the other
 *   implied     1 if its queue is in a list, or is its command buffer's. The tools then get that queue as a
 *               first parameter, `command_queue`, as they do for any other function of a queue */

/* clang-format off */
#ifndef API_EXTENSION
#define API_EXTENSION(id, name, signatures, twin, implied, meaning, ...) API_FUNCTION(SLOT_##id, id, 0, LOOK_UP, HANDLE, __VA_ARGS__)
#endif
#define API_IMPLIED_0
#define API_IMPLIED_1 P_QUEUE,

#define ROW(name, signatures, meaning, ...) API_EXTENSION(name, name, signatures, name, 0, meaning, __VA_ARGS__)
#define TWIN_ROW(name, twin, meaning, ...) API_EXTENSION(name, name, ANY, twin, 0, meaning, __VA_ARGS__)
#define QUEUE_ROW(name, meaning, ...) API_EXTENSION(name, name, BUFFERS, name, 1, meaning, __VA_ARGS__)
/* Version 0.9.5 of cl_khr_command_buffer gave these a list of properties, so each has two rows. */
#define RECORDING_ROWS(name, twin, ...) \
    API_EXTENSION(name, name, BUFFERS_0_9_5, twin, 0, RECORDS, STATUS, NONE, cl_int, P_COMMAND_BUFFER, P_QUEUE, P_PROPERTIES, __VA_ARGS__) \
    API_EXTENSION(name##_0_9_0, name, BUFFERS_0_9_0, twin, 0, RECORDS, STATUS, NONE, cl_int, P_COMMAND_BUFFER, P_QUEUE, __VA_ARGS__)

#define GIVES_USM ERRCODE, SVM, void *
#define GIVES_COMMAND_BUFFER ERRCODE, COMMAND_BUFFER, api_command_buffer
#define GIVES_SEMAPHORE ERRCODE, SEMAPHORE, api_semaphore

#define P_SVM(name) (SVM, void *, name)
#define P_SVM_INPUT(name) (SVM, const void *, name)
#define P_MEMS P_UINT(num_mem_objects), (MEMS, const cl_mem *, mem_objects)
#define P_QUEUES(type) P_UINT(num_queues), (QUEUES, type, queues)
#define P_COMMAND_BUFFER (COMMAND_BUFFER, api_command_buffer, command_buffer)
#define P_SYNC_POINTS P_UINT(num_sync_points_in_wait_list), (SYNC_POINTS, const cl_uint *, sync_point_wait_list), (OUT_UINT, cl_uint *, sync_point), (POINTER, api_mutable_command *, mutable_handle)
#define P_SEMAPHORE (SEMAPHORE, api_semaphore, sema_object)
#define P_SEMAPHORES P_QUEUE, P_UINT(num_sema_objects), (SEMAPHORES, const api_semaphore *, sema_objects), (POINTER, const cl_ulong *, sema_payload_list), P_WAIT_LIST

/* cl_intel_unified_shared_memory */
TWIN_ROW(clHostMemAllocINTEL, clSVMAlloc, ALLOCATES, GIVES_USM, P_CONTEXT, P_PROPERTIES, P_SIZE(size), P_UINT(alignment), P_ERRCODE)
TWIN_ROW(clDeviceMemAllocINTEL, clSVMAlloc, ALLOCATES, GIVES_USM, P_CONTEXT, P_DEVICE(device), P_PROPERTIES, P_SIZE(size), P_UINT(alignment), P_ERRCODE)
TWIN_ROW(clSharedMemAllocINTEL, clSVMAlloc, ALLOCATES, GIVES_USM, P_CONTEXT, P_DEVICE(device), P_PROPERTIES, P_SIZE(size), P_UINT(alignment), P_ERRCODE)
TWIN_ROW(clMemFreeINTEL, clSVMFree, RELEASES, GIVES_STATUS, P_CONTEXT, P_SVM(svm_pointer))
TWIN_ROW(clMemBlockingFreeINTEL, clSVMFree, RELEASES, GIVES_STATUS, P_CONTEXT, P_SVM(svm_pointer))
TWIN_ROW(clSetKernelArgMemPointerINTEL, clSetKernelArgSVMPointer, OTHER, GIVES_STATUS, P_KERNEL, P_UINT(arg_index), P_SVM_INPUT(arg_value))
TWIN_ROW(clEnqueueMemFillINTEL, clEnqueueSVMMemFill, FILLS, GIVES_STATUS, P_QUEUE, P_SVM(svm_ptr), P_PATTERN, P_SIZE(size), P_WAIT_LIST)
TWIN_ROW(clEnqueueMemcpyINTEL, clEnqueueSVMMemcpy, COPIES, GIVES_STATUS, P_QUEUE, P_BLOCKING(blocking_copy), P_SVM(dst_ptr), P_SVM_INPUT(src_ptr), P_SIZE(size), P_WAIT_LIST)
ROW(clEnqueueMemsetINTEL, ANY, FILLS, GIVES_STATUS, P_QUEUE, P_SVM(svm_ptr), (SIGNED, cl_int, value), P_SIZE(size), P_WAIT_LIST)
ROW(clEnqueueMemAdviseINTEL, ANY, ENQUEUES, GIVES_STATUS, P_QUEUE, P_SVM_INPUT(svm_ptr), P_SIZE(size), (HEX, cl_uint, advice), P_WAIT_LIST)
ROW(clEnqueueMigrateMemINTEL, ANY, ENQUEUES, GIVES_STATUS, P_QUEUE, P_SVM_INPUT(svm_ptr), P_SIZE(size), (MIGRATION_FLAGS, cl_mem_migration_flags, flags), P_WAIT_LIST)
ROW(clGetMemAllocInfoINTEL, ANY, ASKS, GIVES_STATUS, P_CONTEXT, P_SVM_INPUT(svm_ptr), P_QUERY)

/* cl_khr_command_buffer */
QUEUE_ROW(clCreateCommandBufferKHR, OTHER, GIVES_COMMAND_BUFFER, P_QUEUES(const cl_command_queue *), P_PROPERTIES, P_ERRCODE)
QUEUE_ROW(clEnqueueCommandBufferKHR, ENQUEUES, GIVES_STATUS, P_QUEUES(cl_command_queue *), P_COMMAND_BUFFER, P_WAIT_LIST)
ROW(clFinalizeCommandBufferKHR, BUFFERS, OTHER, GIVES_STATUS, P_COMMAND_BUFFER)
ROW(clRetainCommandBufferKHR, BUFFERS, RETAINS, GIVES_STATUS, P_COMMAND_BUFFER)
ROW(clReleaseCommandBufferKHR, BUFFERS, RELEASES, GIVES_STATUS, P_COMMAND_BUFFER)
ROW(clGetCommandBufferInfoKHR, BUFFERS, ASKS, GIVES_STATUS, P_COMMAND_BUFFER, P_QUERY)
API_EXTENSION(clCommandNDRangeKernelKHR, clCommandNDRangeKernelKHR, BUFFERS, clEnqueueNDRangeKernel, 0, RECORDS, STATUS, NONE, cl_int, P_COMMAND_BUFFER, P_QUEUE, P_PROPERTIES, P_KERNEL, P_UINT(work_dim), P_WORK(global_work_offset), P_WORK(global_work_size), P_WORK(local_work_size), P_SYNC_POINTS)
RECORDING_ROWS(clCommandBarrierWithWaitListKHR, clEnqueueBarrierWithWaitList, P_SYNC_POINTS)
RECORDING_ROWS(clCommandCopyBufferKHR, clEnqueueCopyBuffer, P_MEM(src_buffer), P_MEM(dst_buffer), P_SIZE(src_offset), P_SIZE(dst_offset), P_SIZE(size), P_SYNC_POINTS)
RECORDING_ROWS(clCommandCopyBufferRectKHR, clEnqueueCopyBufferRect, P_MEM(src_buffer), P_MEM(dst_buffer), P_TRIPLE(src_origin), P_TRIPLE(dst_origin), P_TRIPLE(region), P_SIZE(src_row_pitch), P_SIZE(src_slice_pitch), P_SIZE(dst_row_pitch), P_SIZE(dst_slice_pitch), P_SYNC_POINTS)
RECORDING_ROWS(clCommandCopyBufferToImageKHR, clEnqueueCopyBufferToImage, P_MEM(src_buffer), P_MEM(dst_image), P_SIZE(src_offset), P_TRIPLE(dst_origin), P_TRIPLE(region), P_SYNC_POINTS)
RECORDING_ROWS(clCommandCopyImageKHR, clEnqueueCopyImage, P_MEM(src_image), P_MEM(dst_image), P_TRIPLE(src_origin), P_TRIPLE(dst_origin), P_TRIPLE(region), P_SYNC_POINTS)
RECORDING_ROWS(clCommandCopyImageToBufferKHR, clEnqueueCopyImageToBuffer, P_MEM(src_image), P_MEM(dst_buffer), P_TRIPLE(src_origin), P_TRIPLE(region), P_SIZE(dst_offset), P_SYNC_POINTS)
RECORDING_ROWS(clCommandFillBufferKHR, clEnqueueFillBuffer, P_MEM(buffer), P_PATTERN, P_SIZE(offset), P_SIZE(size), P_SYNC_POINTS)
RECORDING_ROWS(clCommandFillImageKHR, clEnqueueFillImage, P_MEM(image), P_INPUT(fill_color), P_TRIPLE(origin), P_TRIPLE(region), P_SYNC_POINTS)
RECORDING_ROWS(clCommandSVMMemcpyKHR, clEnqueueSVMMemcpy, P_SVM(dst_ptr), P_SVM_INPUT(src_ptr), P_SIZE(size), P_SYNC_POINTS)
RECORDING_ROWS(clCommandSVMMemFillKHR, clEnqueueSVMMemFill, P_SVM(svm_ptr), P_PATTERN, P_SIZE(size), P_SYNC_POINTS)

/* cl_khr_command_buffer_multi_device and cl_khr_command_buffer_mutable_dispatch */
QUEUE_ROW(clRemapCommandBufferKHR, OTHER, GIVES_COMMAND_BUFFER, P_COMMAND_BUFFER, P_BOOL(automatic), P_QUEUES(const cl_command_queue *), P_UINT(num_handles), (POINTER, const api_mutable_command *, handles), (POINTER, api_mutable_command *, handles_ret), P_ERRCODE)
ROW(clUpdateMutableCommandsKHR, MUTABLE_0_9_2, OTHER, GIVES_STATUS, P_COMMAND_BUFFER, P_UINT(num_configs), (POINTER, const cl_uint *, config_types), (POINTER, const void **, configs))
ROW(clGetMutableCommandInfoKHR, MUTABLE_0_9_2, ASKS, GIVES_STATUS, (POINTER, api_mutable_command, command), P_QUERY)

/* cl_khr_semaphore, cl_khr_external_semaphore and cl_khr_external_memory */
ROW(clCreateSemaphoreWithPropertiesKHR, ANY, OTHER, GIVES_SEMAPHORE, P_CONTEXT, P_PROPERTIES, P_ERRCODE)
ROW(clEnqueueWaitSemaphoresKHR, ANY, ENQUEUES, GIVES_STATUS, P_SEMAPHORES)
ROW(clEnqueueSignalSemaphoresKHR, ANY, ENQUEUES, GIVES_STATUS, P_SEMAPHORES)
ROW(clGetSemaphoreInfoKHR, ANY, ASKS, GIVES_STATUS, P_SEMAPHORE, P_QUERY)
ROW(clRetainSemaphoreKHR, ANY, RETAINS, GIVES_STATUS, P_SEMAPHORE)
ROW(clReleaseSemaphoreKHR, ANY, RELEASES, GIVES_STATUS, P_SEMAPHORE)
ROW(clGetSemaphoreHandleForTypeKHR, ANY, OTHER, GIVES_STATUS, P_SEMAPHORE, P_DEVICE(device), P_ENUM(handle_type), P_SIZE(handle_size), P_DATA(handle_ptr), (OUT_SIZE, size_t *, handle_size_ret))
ROW(clReImportSemaphoreSyncFdKHR, ANY, OTHER, GIVES_STATUS, P_SEMAPHORE, (PROPERTIES, cl_properties *, properties), (SIGNED, int, fd))
ROW(clEnqueueAcquireExternalMemObjectsKHR, ANY, ENQUEUES, GIVES_STATUS, P_QUEUE, P_MEMS, P_WAIT_LIST)
ROW(clEnqueueReleaseExternalMemObjectsKHR, ANY, ENQUEUES, GIVES_STATUS, P_QUEUE, P_MEMS, P_WAIT_LIST)

/* The other extensions of Khronos. Most later became functions of the core. */
TWIN_ROW(clCreateCommandQueueWithPropertiesKHR, clCreateCommandQueueWithProperties, OTHER, GIVES_QUEUE, P_CONTEXT, P_DEVICE(device), P_PROPERTIES, P_ERRCODE)
TWIN_ROW(clCreateProgramWithILKHR, clCreateProgramWithIL, OTHER, GIVES_PROGRAM, P_CONTEXT, P_INPUT(il), P_SIZE(length), P_ERRCODE)
TWIN_ROW(clGetKernelSuggestedLocalWorkSizeKHR, clGetKernelSuggestedLocalWorkSize, OTHER, GIVES_STATUS, P_QUEUE, P_KERNEL, P_UINT(work_dim), P_WORK(global_work_offset), P_WORK(global_work_size), (OUT_WORK_SIZES, size_t *, suggested_local_work_size))
TWIN_ROW(clEnqueueMigrateMemObjectEXT, clEnqueueMigrateMemObjects, ENQUEUES, GIVES_STATUS, P_QUEUE, P_MEMS, (MIGRATION_FLAGS, cl_mem_migration_flags, flags), P_WAIT_LIST)
ROW(clTerminateContextKHR, ANY, OTHER, GIVES_STATUS, P_CONTEXT)
ROW(clGetImageRequirementsInfoEXT, ANY, ASKS, GIVES_STATUS, P_CONTEXT, P_PROPERTIES, P_FLAGS, P_FORMAT, P_DESC, P_QUERY)

/* The vendors' ways of making a buffer. */
TWIN_ROW(clCreateBufferWithPropertiesINTEL, clCreateBufferWithProperties, ALLOCATES, GIVES_MEM, P_CONTEXT, P_PROPERTIES, P_FLAGS, P_SIZE(size), P_DATA(host_ptr), P_ERRCODE)
ROW(clImportMemoryARM, ANY, OTHER, GIVES_MEM, P_CONTEXT, P_FLAGS, (WORD_PROPERTIES, const intptr_t *, properties), P_DATA(memory), P_SIZE(memory_size), P_ERRCODE)
/* clang-format on */

#undef ROW
#undef TWIN_ROW
#undef QUEUE_ROW
#undef RECORDING_ROWS
#undef API_EXTENSION
#undef API_FUNCTION
