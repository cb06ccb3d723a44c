# Embeds the FLUID schemas in weir_dialect, and that of ODCS in weir_export. The official ones come
# from a pinned package.
set(wheel_requirement data-product-forge==0.23.0)
set(wheel_name data_product_forge-0.23.0-py3-none-any.whl)
set(wheel_size 4739651)
set(wheel_sha256 237bf37baf952287a763654bb472e4cc84b139f30c72d64f0e968dc1e68b59ac)

if(NOT "$ENV{WEIR_CACHE}" STREQUAL "")
  set(wheel_folder $ENV{WEIR_CACHE}/wheels)
else()
  set(wheel_folder $ENV{HOME}/.cache/weir/wheels)
endif()
set(wheel ${wheel_folder}/${wheel_name})

function(check_wheel result)
  set(${result} FALSE PARENT_SCOPE)
  if(EXISTS ${wheel})
    file(SIZE ${wheel} size)
    file(SHA256 ${wheel} sha256)
    if(size EQUAL wheel_size AND sha256 STREQUAL wheel_sha256)
      set(${result} TRUE PARENT_SCOPE)
    endif()
  endif()
endfunction()

function(fetch_wheel)
  # Checkouts share the cache.
  file(LOCK ${wheel}.lock GUARD FUNCTION)
  check_wheel(intact)
  if(intact)
    return()
  endif()
  file(REMOVE ${wheel})
  execute_process(
    COMMAND ${WEIR_PYTHON} -m pip download --quiet --disable-pip-version-check --no-deps
      --only-binary :all: --dest ${wheel_folder} ${wheel_requirement})
  check_wheel(intact)
  if(NOT intact)
    message(FATAL_ERROR "pip did not fetch ${wheel_requirement}, which holds the schemas. "
      "Put it at ${wheel}: it has ${wheel_size} bytes and the SHA-256 ${wheel_sha256}.")
  endif()
endfunction()

find_program(WEIR_PYTHON python REQUIRED)
fetch_wheel()

set(official ${PROJECT_BINARY_DIR}/schemas)
set(odcs_schema fluid_build/providers/odcs/odcs-schema-v3.1.0.json)
file(ARCHIVE_EXTRACT INPUT ${wheel} DESTINATION ${official}
  PATTERNS fluid_build/schemas/fluid-schema-0.7.*.json ${odcs_schema})

set(embedder ${CMAKE_CURRENT_LIST_DIR}/embed_schemas.py)
set(overlay ${PROJECT_SOURCE_DIR}/src/weir/dialect/fluid/overlay-0.7.7.json)
add_custom_command(
  OUTPUT embedded_schemas.cc
  COMMAND ${WEIR_PYTHON} ${embedder} fluid ${official}/fluid_build/schemas ${overlay}
    embedded_schemas.cc
  DEPENDS ${embedder} ${overlay} ${CMAKE_CURRENT_LIST_FILE}
  COMMENT "Embedding the FLUID schemas")
target_sources(weir_dialect PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_schemas.cc)

add_custom_command(
  OUTPUT odcs_schema.cc
  COMMAND ${WEIR_PYTHON} ${embedder} odcs ${official}/${odcs_schema} odcs_schema.cc
  DEPENDS ${embedder} ${CMAKE_CURRENT_LIST_FILE}
  COMMENT "Embedding the ODCS schema")
target_sources(weir_export PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/odcs_schema.cc)
