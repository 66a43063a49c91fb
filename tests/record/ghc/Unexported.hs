-- Keeps thunks and closures whose code has no symbol.
module Main (main) where

import Control.Exception (evaluate)
import Control.Monad (forM)
import Data.IORef (newIORef, readIORef)
import qualified Holdfast
import System.IO.Unsafe (unsafePerformIO)

postponed :: Int -> IO (Maybe Int)
postponed limit = pure (Just (sum [1 .. limit]))
{-# NOINLINE postponed #-}

scaler :: Int -> IO (Int -> Int)
scaler seed = do
  factor <- readIORef =<< newIORef seed
  pure (\number -> number * factor + seed)
{-# NOINLINE scaler #-}

table :: [Int]
table = unsafePerformIO (evaluate (reverse [1 .. 20000]))
{-# NOINLINE table #-}

serve :: Int -> IO ()
serve count = do
  sums <- forM [1 .. count] postponed
  scalers <- forM [1 .. 2 * count] scaler
  Holdfast.snapshot "full"
  print (length sums + sum (map ($ 1) scalers) + sum (take count table))
{-# NOINLINE serve #-}

main :: IO ()
main = evaluate (length table) >> serve 3000
