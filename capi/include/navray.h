/* navray's C interface: tracks, optical photons, spline weights and likelihoods. It is C99 and C++.
 *
 * Errors   A function that can fail returns a navray_status, and navray_last_error() says why.
 *          A handle that could not be made is set to NULL.
 * Pointers None may be NULL, unless its comment says so or it is an array of no elements. Nothing
 *          that you pass is kept after the call. What a handle gives you lives as long as it does.
 * Options  Zero the struct, set `size` to its sizeof, and set what you need: zero is every field's
 *          default, and NULL gives all defaults. Later versions only add fields at the end.
 * Threads  Any thread may call any function at any time, with the same handles too, except that
 *          nothing may use a handle while or after it is freed. Calls on one reweighter or
 *          likelihood take turns. Handles may be freed in any order.
 * Forks    A child makes its own devices, detectors, reweighters and likelihoods. Work with one
 *          that it inherited gives NAVRAY_DEVICE_FAILED, and freeing it is safe.
 * Units    mm, ns and nm.
 */
#ifndef NAVRAY_H
#define NAVRAY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Versions and errors ---- */

/* Rises when a program has to be compiled again. Compare it with navray_abi_version(). */
#define NAVRAY_ABI_VERSION 1

uint32_t navray_abi_version(void);
/* The release, such as "0.1.0". */
const char *navray_version(void);

typedef int32_t navray_status;
#define NAVRAY_OK 0
#define NAVRAY_BAD_ARGUMENT 1  /* a null pointer, a wrong length, an unknown name, a bad value */
#define NAVRAY_BAD_FILE 2      /* a file cannot be read, or what it describes is faulty */
#define NAVRAY_DEVICE_FAILED 3 /* there is no such GPU, or its driver failed */
#define NAVRAY_OUT_OF_MEMORY 4
#define NAVRAY_INTERNAL 5      /* a bug in navray */
#define NAVRAY_TOO_MANY_FAULTS 6 /* see navray_job_run */

/* Why this thread's latest failed call failed, or "". It lives until the thread's next failure. */
const char *navray_last_error(void);

/* ---- Jobs ---- */

/* What a job says when it is done. */
typedef struct navray_report navray_report;

/* Runs a job of the navray command, from files to files. `json` is one object. Its "job" names
 * one, such as "propagate", "photons", "map" or "likelihood", and its other keys are the options
 * of `navray JOB --help`, with underscores for their hyphens:
 *
 *     {"job": "propagate", "detector": "toy", "generate": 100, "field": [0, 0, 2], "out": "a.csv"}
 *
 * It writes all of its outputs or none. If faults ended over 1% of its tracks or photons, it gives
 * NAVRAY_TOO_MANY_FAULTS; the outputs are then written, and there is a report to read and free.
 */
navray_status navray_job_run(const char *json, navray_report **report);
/* The summary that the command prints with --json. Its "settings" are a job that repeats the run. */
navray_status navray_report_summary(const navray_report *report, const char **json);
navray_status navray_report_warnings(const navray_report *report, const char *const **warnings,
                                     size_t *count);
void navray_report_free(navray_report *report);

/* ---- Devices ---- */

typedef struct navray_device navray_device;

/* `name` is "auto", "cpu", "cuda" or "cuda:N". `threads` bounds the host's work for all that is
 * made on the device, also a GPU; 0 means one a core. */
navray_status navray_device_open(const char *name, uint32_t threads, navray_device **device);
/* The hardware's own name. */
navray_status navray_device_name(const navray_device *device, const char **name);
/* Why "auto" took the CPU, if a GPU or a driver is there but cannot be used. A detector's warnings
 * repeat it. */
navray_status navray_device_warnings(const navray_device *device, const char *const **warnings,
                                     size_t *count);
/* Like every function that frees, it does nothing with NULL. */
void navray_device_free(navray_device *device);

/* ---- Detectors ---- */

/* A geometry with its optical properties, on a device. */
typedef struct navray_detector navray_detector;

typedef struct navray_detector_options {
    size_t size;
    const char *rules;     /* "geant4" (default for GDML), "opticks", "chroma" (for scenes) */
    const char *precision; /* "f32" (default) or "f64" */
    const char *optics;    /* a YAML file of properties, surfaces and sensors, for GDML */
    const char *physics;   /* JSON of the "Physics" options of `navray photons`: {"weighted": true} */
} navray_detector_options;

typedef struct navray_sensor {
    const char *name;   /* of its logical volume or its mesh */
    double position[3]; /* the origin of its frame */
} navray_sensor;

/* `path` is a GDML file, a mesh scene (.json), or "tank" for the built-in detector. */
navray_status navray_detector_load(const navray_device *device, const char *path,
                                   const navray_detector_options *options,
                                   navray_detector **detector);
/* A hit's sensor is an index into these. */
navray_status navray_detector_sensors(const navray_detector *detector,
                                      const navray_sensor **sensors, size_t *count);
/* What was accepted, but a user should know of. */
navray_status navray_detector_warnings(const navray_detector *detector,
                                       const char *const **warnings, size_t *count);
void navray_detector_free(navray_detector *detector);

/* ---- Photons ---- */

#define NAVRAY_GENSTEP_SCINTILLATION 5
#define NAVRAY_GENSTEP_CERENKOV 18
#define NAVRAY_GENSTEP_RISE 0x65736972u

typedef struct navray_cerenkov {
    float inverse_beta;       /* c over the mean speed */
    float wavelengths[2];     /* the shortest and the longest */
    float widest_cos;         /* inverse_beta over the largest refractive index */
    float widest_sin_squared; /* 1 - widest_cos^2 */
    float yields[2];          /* photons per mm at the start and at the end */
    float end_speed;
} navray_cerenkov;

typedef struct navray_scintillation {
    uint32_t component; /* which of the material's spectra, from 0; Simphony's count from 1 */
    uint32_t spare[3];  /* spare[0] = 1 says that it is from 0; otherwise the decay time tells. If
                           spare[1] is NAVRAY_GENSTEP_RISE, spare[2] holds a rise time as a float, and
                           the float after this struct is a delay */
    float decay_time;
} navray_scintillation;

/* The light of one step of a particle, in the material at the step's middle. These are the 96 bytes
 * of an Opticks genstep, so an array of those, torches too, may be cast. */
typedef struct navray_genstep {
    uint32_t kind;          /* NAVRAY_GENSTEP_... */
    uint32_t track;         /* for navray_result_track_ids */
    uint32_t material_line; /* not read */
    uint32_t photons;
    float position[3];      /* at the start */
    float time;
    float displacement[3];  /* from the start to the end */
    float length;           /* of the path */
    int32_t pdg;            /* not read */
    float charge;           /* in e; a neutral particle scintillates at the end of its step */
    float weight;           /* its photons', if you set reads_weights; 0 stands for 1 */
    float speed;            /* at the start for Cerenkov light; the mean for scintillation */
    union {
        navray_cerenkov cerenkov;
        navray_scintillation scintillation;
    } light;
} navray_genstep;

/* The 64 bytes of an Opticks photon. */
typedef struct navray_photon {
    float position[3];
    float time;
    float direction[3];    /* of any length but 0 */
    uint32_t spare;
    float polarisation[3]; /* zero for a random one */
    float wavelength;
    uint32_t more_spare[4];
} navray_photon;

/* What can happen to a photon, with Opticks's numbers. */
#define NAVRAY_FLAG_CERENKOV 0
#define NAVRAY_FLAG_SCINTILLATION 1
#define NAVRAY_FLAG_TORCH 2
#define NAVRAY_FLAG_BULK_ABSORBED 3
#define NAVRAY_FLAG_REEMITTED 4
#define NAVRAY_FLAG_SCATTERED 5
#define NAVRAY_FLAG_DETECTED 6
#define NAVRAY_FLAG_SURFACE_ABSORBED 7
#define NAVRAY_FLAG_DIFFUSE_REFLECTION 8
#define NAVRAY_FLAG_SPECULAR_REFLECTION 9
#define NAVRAY_FLAG_FRESNEL_REFLECTION 10
#define NAVRAY_FLAG_TRANSMITTED 11
#define NAVRAY_FLAG_ABORTED 12
#define NAVRAY_FLAG_COLLECTED 13
#define NAVRAY_FLAG_CULLED 14
#define NAVRAY_FLAG_MISSED 15

/* No sensor, or no bin. */
#define NAVRAY_NONE 0xFFFFFFFFu

typedef struct navray_hit {
    uint64_t photon; /* how many photons of its event came before it */
    uint32_t event;
    uint32_t sensor; /* NAVRAY_NONE only under a hit_mask of your own */
    float position[3];
    float time;
    float direction[3];
    float wavelength;
    float polarisation[3];
    uint32_t flags;  /* 1 << NAVRAY_FLAG_... for all that happened to it */
} navray_hit;

typedef struct navray_run_options {
    size_t size;
    uint64_t seed;
    uint32_t max_interactions; /* of one photon; by default it goes on until it ends or is trapped */
    uint32_t hit_mask;         /* a hit has all these flags; 1 << NAVRAY_FLAG_DETECTED by default */
    uint64_t reads_weights;    /* 1 if you use navray_result_weights; else a weighted hit is an error */
    uint32_t every_photon;     /* 1 makes each photon's last state a hit, in place of a hit_mask */
    uint32_t reads_paths;      /* 1 if you use navray_result_paths */
} navray_run_options;

/* How a hit's photon was born, and its last place in full. */
typedef struct navray_path_ends {
    double end[3];
    double birth_time;
    float birth_position[3];
    float birth_direction[3];
    float birth_polarisation[3];
    float birth_wavelength;
} navray_path_ends;

/* Later versions may add fields at the end. */
typedef struct navray_summary {
    uint64_t photons;
    uint64_t fates[16];      /* the photons by their last NAVRAY_FLAG_... */
    uint64_t unfinished;     /* those that reached max_interactions, or were trapped */
    uint64_t faults;         /* those that could not be made or followed */
    const char *first_fault; /* which photon of the call that was and why, or "" */
} navray_summary;

typedef struct navray_result navray_result;

/* Makes the photons of `count` gensteps and follows them to their ends. `events` has each genstep's
 * event, in any order, or is NULL for event 0. A bad genstep is no error: see the summary's faults.
 * But the call fails if nothing tells whether a scintillation component counts from 0 or from 1.
 *
 * A photon's random numbers depend only on the seed, its event, and how many photons of that event
 * come before it in the call. So send each event whole, under a number of its own: its hits then
 * have the same bits alone or among others, on any device. */
navray_status navray_run_gensteps(const navray_detector *detector, const navray_genstep *gensteps,
                                  const uint32_t *events, size_t count,
                                  const navray_run_options *options, navray_result **result);
/* The same for photons that you have made. */
navray_status navray_run_photons(const navray_detector *detector, const navray_photon *photons,
                                 const uint32_t *events, size_t count,
                                 const navray_run_options *options, navray_result **result);
/* The hits are in the order of their photons. */
navray_status navray_result_hits(const navray_result *result, const navray_hit **hits,
                                 size_t *count);
/* Each hit's time in full. At 1 ms, the float in a hit moves in steps of 60 ps. */
navray_status navray_result_times(const navray_result *result, const double **times, size_t *count);
/* The track of each hit's genstep; -1 for a torch's light and for given photons. */
navray_status navray_result_track_ids(const navray_result *result, const int64_t **track_ids,
                                      size_t *count);
/* How many photons each hit stands for. */
navray_status navray_result_weights(const navray_result *result, const float **weights,
                                    size_t *count);
/* One for each hit if the run had reads_paths, and otherwise none. */
navray_status navray_result_paths(const navray_result *result, const navray_path_ends **paths,
                                  size_t *count);
navray_status navray_result_summary(const navray_result *result, const navray_summary **summary);
/* Of this run, such as photons that were trapped. */
navray_status navray_result_warnings(const navray_result *result, const char *const **warnings,
                                     size_t *count);
void navray_result_free(navray_result *result);

/* ---- Splines ---- */

/* The splines of some events, on the host. */
typedef struct navray_splines navray_splines;

typedef struct navray_splines_options {
    size_t size;
    const char *parameters; /* a YAML or CSV file; by default every spline is read as a TSpline3 */
    const char *sample;     /* only parameters whose SampleNames match it act on events */
    const char *modes;      /* MaCh3's YAML of interaction modes, for binned splines */
    const char *events;     /* a table of events. Binned splines need it, and with it the
                               normalisations of `parameters` become the last parameters. Without it,
                               one whose PreFitValue is not 1 is refused */
    const char *const *more_parameters; /* files to join to `parameters`, ending with NULL */
    const char *const *idle; /* parameters that are meant to act on no event, ending with NULL */
} navray_splines_options;

/* `path` is a ROOT tree of splines, a MaCh3 monolith, binned splines, a table of knots or a
 * prepared set. */
navray_status navray_splines_load(const char *path, const navray_splines_options *options,
                                  navray_splines **splines);
navray_status navray_splines_events(const navray_splines *splines, size_t *count);
/* The names, in the order of a vector's values. */
navray_status navray_splines_parameters(const navray_splines *splines, const char *const **names,
                                        size_t *count);
/* What was in the files and is not used. */
navray_status navray_splines_notes(const navray_splines *splines, const char *const **notes,
                                   size_t *count);
void navray_splines_free(navray_splines *splines);

/* Splines on a device, ready to give weights. */
typedef struct navray_reweighter navray_reweighter;

typedef struct navray_reweighter_options {
    size_t size;
    const char *extrapolation; /* beyond the knots: "cubic" (default), "linear" or "clamped" */
} navray_reweighter_options;

navray_status navray_reweighter_create(const navray_device *device, const navray_splines *splines,
                                       const navray_reweighter_options *options,
                                       navray_reweighter **reweighter);
/* `values` has one vector or more, one after another. `weights` gets every event's for each. */
navray_status navray_reweighter_weights(navray_reweighter *reweighter, const double *values,
                                        size_t value_count, float *weights, size_t weight_count);
void navray_reweighter_free(navray_reweighter *reweighter);

/* ---- Likelihoods ---- */

typedef struct navray_likelihood navray_likelihood;

/* Simulated events, and the data that their histogram is compared with. Fill it in like options. */
typedef struct navray_sample {
    size_t size;
    const navray_splines *splines;
    const uint32_t *bins;  /* each event's, or NAVRAY_NONE */
    const float *weights;  /* each event's before its splines, or NULL for 1 */
    size_t event_count;
    const double *data;    /* each bin's count */
    size_t bin_count;
    const char *statistic; /* "poisson" (default), "barlow-beeston", "icecube", "pearson" or
                              "dembinski-abdelmotteleb" */
} navray_sample;

typedef struct navray_likelihood_options {
    size_t size;
    const char *extrapolation; /* as for a reweighter */
    const char *prior;         /* a YAML file of parameters, whose prior is added as in MaCh3 */
    const char *const *more_priors; /* files to join to `prior`, ending with NULL */
} navray_likelihood_options;

/* Parameters of the same name are the same in all samples. */
navray_status navray_likelihood_create(const navray_device *device, const navray_sample *samples,
                                       size_t count, const navray_likelihood_options *options,
                                       navray_likelihood **likelihood);
/* The names, in the order of a vector's values. */
navray_status navray_likelihood_parameters(const navray_likelihood *likelihood,
                                           const char *const **names, size_t *count);
/* `values` has one vector or more, one after another. `nll` gets -ln L for each. */
navray_status navray_likelihood_nll(navray_likelihood *likelihood, const double *values,
                                    size_t value_count, double *nll, size_t nll_count);
/* -ln L and its exact gradient at one vector. `values` and `gradient` each have `count` places. */
navray_status navray_likelihood_gradient(navray_likelihood *likelihood, const double *values,
                                         size_t count, double *nll, double *gradient);
/* Replaces the weights of a sample's events. One that is not finite is an error, and becomes 0. */
navray_status navray_likelihood_set_weights(navray_likelihood *likelihood, size_t sample,
                                            const float *weights, size_t count);
/* Replaces a sample's data. */
navray_status navray_likelihood_set_data(navray_likelihood *likelihood, size_t sample,
                                         const double *data, size_t count);
void navray_likelihood_free(navray_likelihood *likelihood);

#ifdef __cplusplus
}
#endif

#endif
